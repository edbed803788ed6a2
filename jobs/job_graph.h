/* The version of a graph that a job holds. */
#pragma once

#include "graph/annotations.h"
#include "graph/id_places.h"
#include "graph/model.h"

struct job_graph {
    const char *name; /* NULL if the job has no such graph. */
    uint32_t vertices;
    uint64_t edges;
    bool directed, is_updated, lost_edge_labels;
    struct annotations *annotations;
    _Atomic unsigned *flattened; /* The version's note of what the functions below have made. */

    /* A pattern's edges, while the job plans. At least one is set. */
    struct graph *resident;
    struct graph_image *image;

    /* The job's. */
    struct budget *budget;
    struct control *control;
    struct error *err;
};

/* Jobs need the order of the ids, the labels and the weights as flat arrays, which an update leaves
 * to be made at first use. That counts as prepare_ms. For a version that is updated, call these off
 * the loop. The last two give NULL if the graph has none. */
bool flat_places(const struct job_graph *graph, struct id_places *places);
bool flat_labels(const struct job_graph *graph, const struct labels **labels);
bool flat_weights(const struct job_graph *graph, const double **weights);
