/* Sums beyond 64 bits. */
#pragma once

#include "gpu/kernel.cuh"

extern "C" {
#include "query/tail.h"
}

/* The sum is whole only once all adding has ended. */
static inline __device__ void atomic_add_wide(uint128_t *sum, uint128_t amount)
{
    uint64_t *words = (uint64_t *)sum, low = (uint64_t)amount, high = (uint64_t)(amount >> 64);
    if (low)
        high += atomic_add(words, low) + low < low;
    if (high)
        atomic_add(words + 1, high);
}

enum { WIDE_PARTS = 4 };

/* Each 32-bit part of a term goes to a 64-bit counter of its own, so kernels handle no carries. The
 * host takes the counters after each launch, long before one could wrap. */
struct wide_sum {
    uint64_t parts[WIDE_PARTS];
    uint64_t too_many; /* Some thread's term was TOO_MANY. */
};

/* All 32 threads of the warp must call it. */
static inline __device__ void wide_add(struct wide_sum *sum, uint128_t term)
{
    if (term == TOO_MANY)
        atomic_add(&sum->too_many, 1);
    for (int part = 0; __ballot_sync(WHOLE_WARP, term != 0); part++, term >>= 32)
        warp_add(&sum->parts[part], (uint32_t)term);
}

/* Adds a sum that the host has read to `total`. */
static inline void wide_take(struct gpu_stream *stream, struct wide_sum sum, struct count *total)
{
    struct count value = {};
    for (int part = WIDE_PARTS; part-- > 0;) {
        count_multiply(&value, UINT64_C(1) << 32);
        count_add_wide(&value, sum.parts[part]);
    }
    count_add(total, &value);
    if (sum.too_many) {
        error_set(stream->err, ERR_TOO_LARGE,
                  "the count is past 2^127, which a search cannot hold; use a smaller pattern");
        stream_fail(stream);
    }
}

/* Adds the device's sum to `total`, and zeroes it. Waits. */
static inline void wide_collect(struct gpu_stream *stream, struct wide_sum *device,
                                struct count *total)
{
    struct wide_sum sum = stream_read(stream, device);
    stream_zero(stream, device, sizeof *device);
    wide_take(stream, sum, total);
}
