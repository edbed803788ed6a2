/* What a version of a graph has on the host, beside the engine's adjacency lists. */
#pragma once

#include "graph/property.h"
#include "graph/work.h"

/* Versions share memory, but each frees its own three, on any thread and in any order. */
struct annotations {
    struct ids *ids;
    struct property *labels;  /* NULL if no vertex has one. */
    struct property *weights; /* NULL unless the graph is weighted. */
};

/* The same three, to be freed once more. */
struct annotations annotations_retain(const struct annotations *annotations);
/* Accepts a zeroed value, and leaves one. */
void annotations_free(struct annotations *annotations);

/* Gives vertices[i] the label that `given` has for i, or none. `given` may be NULL. */
bool annotations_relabel(struct annotations *annotations, const uint32_t *vertices, uint32_t count,
                         const struct labels *given, struct host_work work);

/* After the ids have grown: extends the labels to the new vertices, which get none. */
bool annotations_cover_ids(struct annotations *annotations, struct host_work work);
