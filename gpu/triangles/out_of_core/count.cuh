/* Counts the triangles of one triple of blocks. Each edge u->v of the edge block is a visit, which
 * holds the part of u's list before v against v's list. Visits are sorted by v, and a unit is a
 * fixed number of them. */
#pragma once

#include "gpu/sort/primitives.cuh"
#include "gpu/triangles/out_of_core/blocks.cuh"

struct loaded_triple {
    struct lists edges, sources, middles;
    const uint32_t *index; /* By local number: the list in `middles`, or NOT_FOUND. */
    uint32_t rows, edge_count, part_vertices;
    bool sources_come_first; /* Their part does, so w < v also where the locals are equal. */
};

struct visits {
    double_array<uint32_t> middles; /* The local v, or `part_vertices` where nothing can match. */
    double_array<uint64_t> sources; /* The row of u, above the length of its list before v. */
};

/* With the scratch of sorting them. */
uint64_t visits_bytes(uint64_t count);
struct visits visits_add(struct gpu_stream *stream, struct arrays *arrays, uint64_t count);

/* Neither waits. The order of the visits depends only on the blocks. */
void visits_make(struct gpu_stream *stream, const struct loaded_triple &triple,
                 struct visits *visits);
/* Starts a slice of the triple's own units; see slice_wait(). */
void visits_count(struct gpu_stream *stream, const struct loaded_triple &triple,
                  const struct visits &visits, uint64_t first, uint64_t end);
