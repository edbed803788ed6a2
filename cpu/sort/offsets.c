#include "cpu/sort/offsets.h"

#include "cpu/runtime/team.h"

enum { MOST_PARTS = 512 };

struct scan {
    uint64_t *offsets;
    uint64_t part_size;
    uint64_t entries[MOST_PARTS]; /* In each part; then, before it. */
    uint32_t longest[MOST_PARTS];
};

static void measure_part(void *context, struct team_range range)
{
    struct scan *scan = context;
    uint64_t entries = 0, longest = 0;
    for (uint64_t i = range.begin; i < range.end; i++) {
        entries += scan->offsets[i];
        longest = larger(longest, scan->offsets[i]);
    }
    scan->entries[range.begin / scan->part_size] = entries;
    scan->longest[range.begin / scan->part_size] = longest;
}

static void accumulate_part(void *context, struct team_range range)
{
    struct scan *scan = context;
    uint64_t start = scan->entries[range.begin / scan->part_size];
    for (uint64_t i = range.begin; i < range.end; i++) {
        uint64_t length = scan->offsets[i];
        scan->offsets[i] = start;
        start += length;
    }
}

bool offsets_from_lengths(struct call *call, uint64_t *offsets, uint32_t lists, uint32_t *longest)
{
    struct scan scan = {offsets,
                        .part_size = larger(call->tuning->grain, divide_up(lists, MOST_PARTS))};
    if (!team_for_ranges(call, lists, scan.part_size, measure_part, &scan))
        return false;
    offsets[lists] = *longest = 0;
    for (uint64_t part = 0; part * scan.part_size < lists; part++) {
        uint64_t entries = scan.entries[part];
        scan.entries[part] = offsets[lists];
        offsets[lists] += entries;
        *longest = larger(*longest, scan.longest[part]);
    }
    return team_for_ranges(call, lists, scan.part_size, accumulate_part, &scan);
}
