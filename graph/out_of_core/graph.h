/* Graphs whose lists stay in host memory, because they or their indexes are too large for the
 * engine. Their jobs bring them through the engine in blocks. */
#pragma once

#include "graph/model.h"

/* Its indexes are in host memory too, and so count 0 in `bytes`. */
struct out_of_core_graph {
    struct graph base;
    struct graph_image *image;
    struct budget *host_memory; /* Counts the image, the indexes and all other host memory. */
    /* What a job may take of the engine's memory. It never changes, so blocks can be cut to fit. */
    uint64_t working_bytes;
};

extern const struct index_type triangle_blocks_index, pull_blocks_index;

/* The counts of a graph with this image, and nothing else. */
struct graph graph_of_sizes(const struct graph_image *image);

/* The sizes of what is built, were no edge a loop or a repeat. They have no arrays. */
struct graph_image image_bound_of_edges(const struct edge_list *edges);
struct graph_image image_bound_of_generator(const struct generator *generator);

/* Owns nothing, and serves only the *_bytes functions below. */
struct out_of_core_graph out_of_core_graph_of(const struct graph_image *sizes,
                                              struct budget *host_memory, uint64_t working_bytes);
/* Takes `image` over, even if it fails. */
struct out_of_core_graph *out_of_core_graph_new(struct graph_image *image,
                                                struct budget *host_memory, uint64_t working_bytes,
                                                struct error *err);
/* With its indexes. Any thread, once no job uses it. */
void out_of_core_graph_free(struct engine *engine, struct out_of_core_graph *graph);

struct out_of_core_build {
    /* One of these two. */
    const struct edge_list *edges;
    const struct generator *generator;
    uint64_t working_bytes;
    struct budget *host_memory;

    uint64_t loops_dropped, repeats_merged; /* Out. */
};

/* Asks one of the engine's own *_bytes functions about `job`. */
typedef uint64_t job_cost(struct engine *engine, struct graph *graph, const void *job);

/* As those of struct engine_ops with the same names, where each graph is a struct
 * out_of_core_graph. A *_bytes function gives more than `working_bytes` only if the job cannot do
 * with so little. It reads none of the image's arrays, which may not be there yet. */
struct out_of_core_ops {
    /* What `cost` says of a stand-in for the graph that restore() would make of `image`. */
    uint64_t (*resident_bytes)(struct engine *engine, const struct graph_image *image,
                               job_cost *cost, const void *job);

    uint64_t (*build_bytes)(struct engine *engine, const struct out_of_core_build *build);
    struct graph_image *(*build)(struct stream *stream, struct out_of_core_build *build,
                                 struct error *err);

    /* Only PER_GRAPH. A unit is a triple of blocks, or a part of one. */
    uint64_t (*triangles_bytes)(struct engine *engine, struct graph *graph,
                                const struct triangle_query *query);
    struct triangle_run *(*triangles_prepare)(struct stream *stream, struct graph *graph,
                                              const struct triangle_query *query,
                                              struct error *err);
    bool (*triangles_run)(struct stream *stream, struct triangle_run *run, uint64_t *next,
                          uint64_t end, struct error *err);
    void (*triangles_free)(struct stream *stream, struct triangle_run *run);

    uint64_t (*pagerank_bytes)(struct engine *engine, struct graph *graph,
                               const struct pagerank_query *query);
    struct pagerank_run *(*pagerank_prepare)(struct stream *stream, struct graph *graph,
                                             const struct pagerank_query *query, struct error *err);
    /* Unless the job is shared, a slice may end within an iteration. */
    bool (*pagerank_run)(struct stream *stream, struct pagerank_run *run, struct error *err);
    bool (*pagerank_rows)(struct stream *stream, struct pagerank_run *run,
                          struct pagerank_rows *rows, struct error *err);
    void (*pagerank_free)(struct stream *stream, struct pagerank_run *run);
};
