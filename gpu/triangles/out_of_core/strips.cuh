/* An out-of-core graph's oriented lists, cut into blocks in host memory.
 *
 * Each edge points from its later end in the order by degree to its earlier one. The vertices go in
 * that order round-robin into parts, so that every part has as many hubs. Within its part a vertex
 * is known by its `local` number: its number in the order, divided by the number of parts.
 *
 * A strip is a range of the graph's own vertices, so one pass over the image makes them all. It
 * has a row for each that has an edge, in the order of (part, local). Its block k is the rows'
 * lists cut down to part k. As in gpu/triangles/pack.cuh, such a list has a head of 16-bit numbers,
 * which are the hubs, and a tail of 32-bit ones.
 *
 * A triangle w < v < u, with v in part j, w in part k and u in strip s, lies in three blocks:
 *
 *     u->v   block j of strip s                          the edge block
 *     u->w   block k of strip s                          the source block
 *     v->w   the rows of part j, in block k of strips    the middle block
 *
 * A middle block stays on the card while the strips stream past it. */
#pragma once

#include "gpu/triangles/out_of_core/sizes.cuh"

/* Where a list begins. It ends where the next one begins. */
struct alignas(8) list_start {
    uint32_t head, tail;
};

static inline __host__ __device__ uint32_t items_between(struct list_start first,
                                                         struct list_start end)
{
    return end.head - first.head + end.tail - first.tail;
}

struct lists {
    struct list_start *starts; /* One more than there are lists. */
    uint16_t *heads;
    uint32_t *tails;
};

struct strip {
    struct lists lists; /* [parts][rows]. The starts begin a counted block that holds all else. */
    uint32_t *locals;   /* [rows] */
    uint32_t rows;
    uint32_t part_rows[MAX_PARTS + 1]; /* Where each part's rows begin. */
};

struct strips {
    struct strip *all; /* A counted block. */
    uint64_t count;
    uint32_t parts;
    uint32_t part_vertices; /* Above every local number. */
};

/* Even after a failure, the caller frees `strips`, which must start as zeros. */
void strips_build(struct gpu_stream *stream, const struct out_of_core_graph *graph,
                  struct block_sizes sizes, struct strips *strips);
void strips_free(struct strips *strips);
