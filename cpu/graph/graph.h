/* A version of a graph in host memory. The cpu_ functions are operations of struct engine_ops. */
#pragma once

#include "cpu/graph/adjacency.h"

struct cpu_graph {
    struct graph base;
    struct adjacency lists; /* Arcs that leave each vertex; if undirected, all its edges. */
    struct arrays arrays;   /* Only the graph itself. */
};

/* The bytes that graph_of_lists() adds to the adjacency. */
uint64_t graph_header_bytes(void);
/* Takes `lists` over. If the call has failed or now does, it releases them and returns NULL. */
struct cpu_graph *graph_of_lists(struct call *call, struct adjacency *lists, bool directed);
/* For a graph that this call has made, and that has no indexes. */
void graph_discard(struct call *call, struct cpu_graph *graph);

uint64_t cpu_build_bytes(struct engine *engine, const struct edge_list *edges);
struct graph *cpu_build(struct stream *stream, const struct edge_list *edges, struct error *err);
void cpu_graph_free(struct engine *engine, struct graph *graph);
