/* List ranking on the card, by the recursive method of Helman and JaJa (Rehman, Kothapalli and
 * Narayanan, ICS 2009). */
#pragma once

#include "gpu/kernel.cuh"
#include "gpu/memory/arrays.cuh"

extern "C" {
#include "graph/shape_fault.h"
}

template <class Rank> struct lists {
    const uint32_t *successors;
    uint32_t count;
    const Rank *weights; /* NULL for all 1. */
    const Rank *starts;  /* The ranks of the heads, by node; NULL for all 0. */
    Rank *ranks;
};

struct list_report {
    uint32_t lists;
    struct shape_fault fault;
};

/* Checks that the successors form lists, and if so ranks them. Waits. Rank is uint32_t, uint64_t
 * or double, and no rank may have every bit set. */
template <class Rank> struct list_report rank_lists(struct gpu_stream *stream, lists<Rank> input);

/* Its scratch. */
uint64_t ranking_bytes(uint64_t nodes, size_t rank_bytes);

/* Fails the stream if there is a fault. */
static inline void fail_on_fault(struct gpu_stream *stream, struct shape_fault fault)
{
    if (fault.kind != FAULT_NONE && !stream->failed) {
        error_set(stream->err, ERR_BAD_INPUT, "the input has the wrong shape at node %u",
                  fault.node);
        stream_fail(stream);
    }
}
