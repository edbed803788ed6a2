/* A graph's labels in the numbering of the dag by degree. */
#pragma once

#include "cpu/triangles/dag.h"
#include "graph/labels.h"

struct ranked_labels {
    struct cpu_index index;
    uint32_t *of_vertex;
    struct csr members; /* A list for each label, not each vertex. */
};

/* Nothing if the graph has the index already. Never blocks. */
struct index_cost ranked_labels_cost(const struct cpu_graph *graph, const struct labels *labels);
/* NULL if the call has failed. */
const struct ranked_labels *ranked_labels_get(struct call *call, struct cpu_graph *graph,
                                              const struct labels *labels);
