/* The light vertices' lists as the words of a bitmap that are not zero. Where neighbours have
 * numbers close together, a merge of two such lists takes a quarter of the steps. */
#pragma once

#include "gpu/triangles/intersect.cuh"

struct alignas(8) list_word {
    uint32_t index, bits;
};

struct word_lists {
    const uint64_t *starts;        /* [vertices - heavy + 1] */
    const struct list_word *words; /* NULL if the lists are too scattered to gain from this. */
};

/* An entry takes the room of two vertices, and must stand for at least that many. */
enum { EDGES_PER_WORD = 2 };

/* A forecast from the dag's sample. */
bool words_may_pay(const struct tuning *tuning, const struct dag *dag);

/* Adds the arrays to `kept`: at most 8 bytes a vertex and 4 a light vertex's edge. */
struct word_lists words_build(struct gpu_stream *stream, const struct dag *dag,
                              uint64_t light_edges, struct arrays *kept);

/* Like batch_run(), for a batch of the edges between light vertices. `per_vertex` may be NULL. */
struct slice_result words_run(struct gpu_stream *stream, const struct dag *dag,
                              const struct word_lists *lists, const struct edge_batch *batch,
                              uint64_t first, uint64_t end, uint64_t *per_vertex);
