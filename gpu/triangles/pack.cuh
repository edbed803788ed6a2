/* Packs a dag's lists into the chunks that plan.cuh describes. */
#pragma once

#include "gpu/triangles/plan.cuh"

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

/* Sets the plan's chunks and chunk_starts, fills layouts[vertices] and returns the chunk count. */
uint64_t pack_lists(struct gpu_stream *stream, const struct dag *dag, struct bitmap_plan *plan,
                    struct list_layout *layouts, struct arrays *kept);
