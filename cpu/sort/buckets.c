/* A stretch is split by the range of keys that it actually holds, so clusters and outliers cost one
 * more split and equal keys none. The team splits a stretch together until the pieces fit a core's
 * cache, and then one thread finishes each. Every split takes at least NARROWEST_DIGIT bits off the
 * range, which bounds the recursion. */
#include "cpu/sort/buckets.h"

#include "cpu/runtime/team.h"
#include "cpu/sort/counting_sort.h"
#include "cpu/sort/digits.h"

enum {
    MOST_SPLITS = (64 + NARROWEST_DIGIT - 1) / NARROWEST_DIGIT,
    LONGEST_INSERTION = 24, /* So few keys would not pay for the counters of a split. */
    GRAINS_PER_THREAD = 8,  /* The most that one thread sorts alone: a few milliseconds. */
};

struct range {
    uint64_t low, high;
};

struct digit {
    uint64_t low;
    uint32_t shift, values;
};

struct split {
    const struct columns *home, *spare;
    uint64_t begin, longest_alone;
    struct range range; /* Shared between threads while it is measured. */
    struct digit digit;
    struct counting_sort counting_sort;
};

static uint64_t longest_alone(const struct cpu_tuning *tuning)
{
    return (uint64_t)tuning->grain * GRAINS_PER_THREAD;
}

uint64_t buckets_bytes(const struct cpu_tuning *tuning, uint64_t count)
{
    if (count <= longest_alone(tuning))
        return 0;
    return MOST_SPLITS * counting_sort_bytes(tuning, count, 1U << widest_digit_for(count));
}

static struct range range_of(struct columns columns, uint64_t begin, uint64_t end)
{
    struct range range = {UINT64_MAX, 0};
    for (uint64_t i = begin; i < end; i++) {
        uint64_t ordinal = ordinal_at(&columns, i);
        range = (struct range){smaller(range.low, ordinal), larger(range.high, ordinal)};
    }
    return range;
}

static struct digit top_digit(struct range range, uint64_t count)
{
    uint64_t width = range.high - range.low;
    uint32_t shift = bit_width(width >> widest_digit_for(count));
    return (struct digit){range.low, shift, (width >> shift) + 1};
}

/* The columns come by value, so that the compiler knows that no store changes them. */
static void scatter(struct columns from, struct columns to, struct digit digit, uint64_t begin,
                    uint64_t end, uint64_t base, uint64_t *cursors, bool placing)
{
    for (uint64_t i = begin; i < end; i++) {
        uint64_t slot = cursors[(ordinal_at(&from, i) - digit.low) >> digit.shift]++;
        if (placing)
            item_put(&to, base + slot, item_at(&from, i));
    }
}

static void insert_each(struct columns from, struct columns to, uint64_t begin, uint64_t end)
{
    for (uint64_t next = begin; next < end; next++) {
        struct item item = item_at(&from, next);
        uint64_t ordinal = ordinal_of(&from.format, item.bits), hole = next;
        for (; hole > begin && ordinal_at(&to, hole - 1) > ordinal; hole--)
            item_put(&to, hole, item_at(&to, hole - 1));
        item_put(&to, hole, item);
    }
}

static void sort_alone(const struct columns *home, const struct columns *spare, uint64_t begin,
                       uint64_t end)
{
    if (end - begin <= LONGEST_INSERTION) {
        insert_each(*home, *home, begin, end);
        return;
    }
    struct range range = range_of(*home, begin, end);
    if (range.low == range.high)
        return;
    struct digit digit = top_digit(range, end - begin);
    uint64_t cursors[1 << WIDEST_DIGIT];
    memset(cursors, 0, digit.values * sizeof *cursors);
    scatter(*home, *spare, digit, begin, end, 0, cursors, false);
    for (uint64_t value = 0, start = begin; value < digit.values; value++) {
        uint64_t count = cursors[value];
        cursors[value] = start;
        start += count;
    }
    scatter(*home, *spare, digit, begin, end, 0, cursors, true);
    for (uint64_t value = 0, start = begin; value < digit.values; start = cursors[value++])
        if (cursors[value] - start > LONGEST_INSERTION)
            sort_alone(spare, home, start, cursors[value]);
    /* Only the short buckets are still unsorted, and no item leaves its bucket. */
    insert_each(*spare, *home, begin, end);
}

static void measure_range(void *context, struct team_range own)
{
    struct split *split = context;
    struct range range = range_of(*split->home, split->begin + own.begin, split->begin + own.end);
    atomic_lower(&split->range.low, range.low);
    atomic_raise(&split->range.high, range.high);
}

static void scatter_range(const void *context, uint64_t begin, uint64_t end, uint64_t *cursors,
                          bool placing)
{
    const struct split *split = context;
    scatter(*split->home, *split->spare, split->digit, split->begin + begin, split->begin + end,
            split->begin, cursors, placing);
}

static void copy_range_home(void *context, struct team_range range)
{
    const struct split *split = context;
    columns_copy(split->home, split->spare, split->begin + range.begin, split->begin + range.end);
}

static void finish_buckets(void *context, struct team_range buckets)
{
    const struct split *split = context;
    const uint64_t *starts = split->counting_sort.starts;
    for (uint64_t i = buckets.begin; i < buckets.end; i++)
        if (starts[i + 1] - starts[i] <= split->longest_alone)
            sort_alone(split->home, split->spare, split->begin + starts[i],
                       split->begin + starts[i + 1]);
}

bool buckets_sort(struct call *call, const struct columns *home, const struct columns *spare,
                  uint64_t begin, uint64_t end)
{
    uint64_t count = end - begin;
    struct split split = {home, spare, begin, longest_alone(call->tuning),
                          .range = {UINT64_MAX, 0}};
    if (count <= split.longest_alone) {
        if (call_continues(call))
            sort_alone(home, spare, begin, end);
        return !call->failed;
    }
    if (!team_for(call, count, measure_range, &split) || split.range.low == split.range.high)
        return !call->failed;

    struct arrays scratch = {0};
    split.digit = top_digit(split.range, count);
    split.counting_sort = (struct counting_sort){scatter_range, &split, count, .item_steps = 1,
                                                 .buckets = split.digit.values};
    if (counting_sort_count(call, &scratch, &split.counting_sort) &&
        counting_sort_place(call, &split.counting_sort) &&
        team_for(call, count, copy_range_home, &split)) {
        const uint64_t *starts = split.counting_sort.starts;
        team_for_lists(call, starts, split.digit.values, finish_buckets, &split);
        for (uint32_t i = 0; i < split.digit.values; i++)
            if (starts[i + 1] - starts[i] > split.longest_alone)
                buckets_sort(call, home, spare, begin + starts[i], begin + starts[i + 1]);
    }
    arrays_free(call, &scratch);
    return !call->failed;
}
