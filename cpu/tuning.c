#include "cpu/tuning.h"

#include "runtime/parallel.h"
#include "runtime/tuning.h"

struct cpu_tuning cpu_default_tuning(void)
{
    return (struct cpu_tuning){
        .threads = parallel_threads(),
        .vectors = VECTORS_AVX512,
        /* About the longest that a short job waits for a long one. */
        .slice_ms = 4,
        /* Either takes tens of microseconds: far more than fetching it, far less than a slice. */
        .grain = 16384,
        .unit_edges = 1024,
        /* On kron graphs of scale 18 and 20, 2 is slower and 8 no faster. */
        .hub_row_factor = 4,
        /* Few sets are larger, and finding this many takes a small part of a slice. */
        .window_ids = 65536,
        /* About what the filter and the second plan take. */
        .patience_us = 3000,
        /* The promise is one and a half times a fresh load, and this leaves a margin. */
        .heap_percent = 45,
        .list_price_percent = 100,
    };
}

bool cpu_tuning_parse(struct cpu_tuning *tuning, const char *text, struct error *err)
{
    uint64_t slice_us = (uint64_t)(1e3 * tuning->slice_ms);
    const struct tunable tunables[] = {
        {"slice_us", &slice_us, 0, UINT32_MAX},
        {"patience_us", &tuning->patience_us, 0, UINT32_MAX},
        {"heap_percent", &tuning->heap_percent, 0, UINT32_MAX},
        {"list_price_percent", &tuning->list_price_percent, 1, 1 << 30},
        {"failing_allocations", &tuning->failing_allocations, 0, UINT32_MAX},
        {0},
    };
    bool ok = tunables_read(tunables, text, SKIP_UNKNOWN, err);
    tuning->slice_ms = (double)slice_us / 1e3;
    return ok;
}
