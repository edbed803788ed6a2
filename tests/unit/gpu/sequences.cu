#include "gpu/kernel.cuh"
#include "gpu/sort/primitives.cuh"

extern "C" {
#include "tests/unit/gpu/sequences.h"
}

static __global__ void make_input(enum primitive primitive, uint64_t count, uint64_t period,
                                  uint64_t *input)
{
    for (uint64_t i = thread_index(); i < count; i += gridDim.x * blockDim.x) {
        uint64_t run_start = i - i % period;
        if (primitive == EXCLUSIVE_SUM)
            input[i] = 2 * i + 1;
        else if (primitive == FLAGGED_INDICES)
            ((uint8_t *)input)[i] = i == run_start;
        else
            input[i] = i == run_start || primitive == DROP_REPEATS ? run_start : ABSENT;
    }
}

/* The sums of odd numbers are the squares. */
static __global__ void count_wrong(enum primitive primitive, uint64_t count, uint64_t period,
                                   const uint64_t *results, uint64_t *total)
{
    uint64_t wrong = 0;
    for (uint64_t i = thread_index(); i < count; i += gridDim.x * blockDim.x)
        wrong += results[i] != i * (primitive == EXCLUSIVE_SUM ? i : period);
    warp_add(total, wrong);
}

bool run_primitive(struct stream *base, enum primitive primitive, uint64_t count, uint64_t period,
                   struct verdict *verdict, struct error *err)
{
    struct gpu_stream *stream = stream_begin(base, err);
    struct arrays arrays = {};
    double_array<uint64_t> items = double_array_add<uint64_t>(stream, &arrays, count);
    uint64_t *wrong = arrays_add_zeroed<uint64_t>(stream, &arrays, 1), *results = items.spare;
    launch_strided(stream, make_input, count, primitive, count, period, items.current);
    if (primitive == EXCLUSIVE_SUM) {
        exclusive_sum(stream, results = items.current, count);
    } else if (primitive == DROP_REPEATS) {
        count = drop_repeats(stream, &items, count);
        results = items.current;
    } else if (primitive == DROP_ABSENT) {
        count = drop_absent(stream, items.current, count, results);
    } else {
        count = flagged_indices(stream, (const uint8_t *)items.current, count, results);
    }
    launch_strided(stream, count_wrong, count, primitive, count, period, results, wrong);
    *verdict = {count, stream_read(stream, wrong)};
    arrays_free(stream, &arrays);
    return stream_end(stream);
}
