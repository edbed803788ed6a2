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

/* The blocks into which a job has cut such a graph. The parameter is its enum job_id. */
extern const struct index_type blocks_index;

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

/* What an engine has for such graphs, beside its jobs' out-of-core implementations. Those, and
 * build_bytes, give more than `working_bytes` only if they cannot do with so little. They read none
 * of the image's arrays, which may not be there yet. */
struct out_of_core_ops {
    /* What `cost` says of `args` on a stand-in for the graph that from_image() would make. */
    uint64_t (*resident_bytes)(struct engine *engine, const struct graph_image *image,
                               job_cost *cost, struct job_args args);

    uint64_t (*build_bytes)(struct engine *engine, const struct out_of_core_build *build);
    struct graph_image *(*build)(struct stream *stream, struct out_of_core_build *build,
                                 struct error *err);
};
