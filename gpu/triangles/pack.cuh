/* A dag's lists, packed into 16-byte chunks for the visits of plan.cuh:
 *
 *     dense   128 bits, one for each of the first vertices, as far as that takes less room
 *     head    eight 16-bit marks, for the other vertices below head_limit
 *     tail    four 32-bit vertices, for the rest
 *
 * In degree order the hubs have the small numbers, so most of the streaming is dense or head.
 * A visit reads whole chunks and needs no masks: whatever follows in the last one is v or later,
 * or a padding zero, and neither is ever marked. */
#pragma once

#include "gpu/triangles/dag.cuh"

enum { DENSE_PER_CHUNK = 128, HEAD_PER_CHUNK = 8, TAIL_PER_CHUNK = 4 };

/* Reading a visit and starting on its list costs about as much as streaming a chunk or two. */
enum { VISIT_OVERHEAD_CHUNKS = 2 };

/* Mark 0 is left for padding. */
static inline __device__ uint32_t mark_of(uint32_t vertex)
{
    return vertex + 1;
}

static inline __device__ uint32_t vertex_of(uint32_t mark)
{
    return mark - 1;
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

/* How one list is split. The lengths count items from the start of the list. */
struct list_layout {
    uint32_t length; /* Up to the last heavy vertex, which no visit reads. */
    uint16_t dense_chunks, dense_length, head_length;
};

/* The chunks that hold a list's first `count` items; `last` is the last of those. */
static inline __device__ struct visit chunks_of_prefix(struct list_layout layout, uint32_t count,
                                                       uint32_t last)
{
    if (count <= layout.dense_length)
        return {0, count ? mark_of(last) / DENSE_PER_CHUNK + 1 : 0, 0, 0};
    uint32_t head_end = smaller<uint32_t>(count, layout.head_length);
    return {0, layout.dense_chunks,
            (head_end - layout.dense_length + HEAD_PER_CHUNK - 1) / HEAD_PER_CHUNK,
            (count - head_end + TAIL_PER_CHUNK - 1) / TAIL_PER_CHUNK};
}

uint64_t pack_chunk_bound(const struct graph *graph);

/* Turns each list's chunks, and a last 0, into where they start. Returns their total. */
uint64_t place_chunks(struct gpu_stream *stream, uint64_t *starts, uint32_t vertices);

struct packed_lists {
    const uint4 *chunks;
    const uint64_t *starts; /* [vertices + 1] */
    uint64_t chunk_count;
};

/* Also fills layouts[vertices]. */
struct packed_lists pack_lists(struct gpu_stream *stream, const struct dag *dag,
                               uint32_t head_limit, struct list_layout *layouts,
                               struct arrays *kept);
