#include "cpu/tuning.h"

#include "runtime/parallel.h"
#include "runtime/tuning_value.h"

#include <string.h>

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
        /* The promise is one and a half times a fresh load, and this leaves a margin. */
        .heap_percent = 45,
    };
}

static bool read_setting(const char *item, const char *name, uint32_t *setting, struct error *err)
{
    size_t length = strlen(name);
    if (strncmp(item, name, length) != 0 || item[length] != '=')
        return true;
    uint64_t value;
    if (!tuning_value_read(item + length + 1, name, 0, UINT32_MAX, &value, err))
        return false;
    *setting = value;
    return true;
}

bool cpu_tuning_parse(struct cpu_tuning *tuning, const char *text, struct error *err)
{
    uint32_t slice_us = (uint32_t)(1e3 * tuning->slice_ms);
    while (text && *text) {
        if (!read_setting(text, "slice_us", &slice_us, err) ||
            !read_setting(text, "heap_percent", &tuning->heap_percent, err) ||
            !read_setting(text, "failing_allocations", &tuning->failing_allocations, err))
            return false;
        text += strcspn(text, ",");
        text += *text == ',';
    }
    tuning->slice_ms = slice_us / 1e3;
    return true;
}
