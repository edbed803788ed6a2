/* The indexes that matching reads, in the numbering of the dag by degree. A bound on a vertex's
 * number, and so a least degree too, then leaves a prefix of each list. A list starts with the
 * dag's. */
#pragma once

#include "cpu/graph/relist.h"
#include "cpu/triangles/dag.h"
#include "graph/labels.h"

struct ordered_csr {
    struct cpu_index index;
    const struct dag *dag;      /* A graph's indexes are freed together. */
    struct csr csr[DIRECTIONS]; /* All the same if the graph is undirected. */
    uint32_t *numbers;          /* Ours for each of the graph's. */
};

struct ordered_labels {
    struct cpu_index index;
    uint32_t *of_vertex;
    struct csr members; /* A list for each label, not each vertex. */
};

/* Of the CSR, the dag and any `labels`, as far as the graph lacks them. Never blocks. */
struct index_cost ordered_cost(const struct cpu_tuning *tuning, const struct cpu_graph *graph,
                               const struct labels *labels);
/* NULL if the call has failed. */
const struct ordered_csr *ordered_get(struct call *call, struct cpu_graph *graph);
const struct ordered_labels *ordered_labels_get(struct call *call, struct cpu_graph *graph,
                                                const struct labels *labels);
