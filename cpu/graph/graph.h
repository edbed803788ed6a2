/* A graph in host memory. The functions are operations of struct engine_ops. */
#pragma once

#include "cpu/graph/adjacency.h"

struct cpu_graph {
    struct graph base;
    struct adjacency adjacency; /* Arcs that leave each vertex; if undirected, all its edges. */
    struct arrays arrays;       /* The graph itself is the first of them. */
};

uint64_t cpu_build_bytes(struct engine *engine, const struct edge_list *edges);
struct graph *cpu_build(struct lane *lane, const struct edge_list *edges, struct error *err);
void cpu_graph_free(struct engine *engine, struct graph *graph);
bool cpu_graph_edges(struct lane *lane, const struct graph *graph, struct edge *edges,
                     struct error *err);
