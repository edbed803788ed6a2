/* What the bitmap strategy works from.
 *
 * Work is grouped by the middle vertex v of a triangle w < v < u. A block marks v's list in shared
 * memory and then, for each edge u->v, streams the part of u's list before v past the marks: a
 * visit. The streaming is nearly all of the time, so lists are packed for it into 16-byte chunks:
 *
 *     dense   128 bits, one for each of the first vertices, as far as that takes less room
 *     head    eight 16-bit marks, for the other vertices below head_limit
 *     tail    four 32-bit vertices, for the rest
 *
 * In degree order the hubs have the small numbers, so most of the streaming is dense or head.
 * A visit reads whole chunks and needs no masks: whatever follows in the last one is v or later,
 * or a padding zero, and neither is ever marked. */
#pragma once

#include "gpu/triangles/core.cuh"
#include "gpu/triangles/words.cuh"

enum { DENSE_PER_CHUNK = 128, HEAD_PER_CHUNK = 8, TAIL_PER_CHUNK = 4 };

/* Reading a visit and starting on its list costs about as much as streaming a chunk or two. */
enum { VISIT_OVERHEAD_CHUNKS = 2 };

/* Mark 0 is left for padding. */
static inline __device__ uint32_t mark_of(uint32_t vertex)
{
    return vertex + 1;
}

/* The chunks of a visit, in 64 bits. A dense chunk is never chosen over fewer head chunks, so the
 * two together are at most 512. A tail count of tail_limit means "to the end of the list". */
struct visit {
    uint32_t first_chunk;
    uint32_t dense, head, tail;
};

static inline __device__ uint64_t visit_pack(struct visit visit)
{
    return (uint64_t)(visit.dense | visit.head << 10 | visit.tail << 20) << 32 | visit.first_chunk;
}

static inline __device__ struct visit visit_unpack(uint64_t packed)
{
    uint32_t counts = (uint32_t)(packed >> 32);
    return {(uint32_t)packed, counts & 1023, counts >> 10 & 1023, counts >> 20};
}

/* One block's turn: some of the visits to one middle vertex. */
struct alignas(16) bitmap_task {
    uint64_t first_visit;
    uint64_t list_start; /* Of the middle vertex, in the dag's targets. */
    uint32_t visits;
    uint32_t middle;
    uint32_t list_length;
    uint16_t head_length; /* How many of the list are below head_limit. */
    uint16_t lanes_log2;  /* For each visit. */
};

struct bitmap_plan {
    const uint4 *chunks;
    const uint64_t *chunk_starts; /* [vertices + 1] */
    const uint64_t *visits;
    const struct bitmap_task *tasks;
    uint64_t task_count;
    uint32_t head_limit, tail_limit, table_limit;
    /* Only edges into heavy vertices are visits. These are the others. */
    struct edge_batch light_edges;

    /* These two give totals alone. The core stands for all the tasks after the sparse ones. */
    struct core core;
    uint64_t sparse_tasks;
    struct word_lists light_lists;
};

struct index_cost plan_cost(const struct tuning *tuning, const struct graph *graph);

/* Adds the plan's arrays to `kept`. */
struct bitmap_plan plan_build(struct gpu_stream *stream, const struct dag *dag,
                              struct arrays *kept);
