#include "cpu/sort/counting_sort.h"

#include "cpu/runtime/team.h"

/* More than one, so that a slow thread does not hold up the rest. */
enum { PARTS_PER_THREAD = 4 };

struct pass {
    const struct counting_sort *counting_sort;
    const struct control *control;
    uint64_t part_size;
    uint64_t piece_size; /* Items between looks for a stop request. */
    bool placing;
};

static uint64_t parts_for(const struct cpu_tuning *tuning, uint64_t steps)
{
    return smaller(steps / tuning->grain + 1, (uint64_t)tuning->threads * PARTS_PER_THREAD);
}

static uint64_t cursors_per_part(uint32_t buckets)
{
    return round_up(buckets, CACHE_LINE / sizeof(uint64_t));
}

uint64_t counting_sort_bytes(const struct cpu_tuning *tuning, uint64_t steps, uint32_t buckets)
{
    return array_bytes(buckets + 1, sizeof(uint64_t)) +
           array_bytes(parts_for(tuning, steps) * cursors_per_part(buckets), sizeof(uint64_t));
}

static void scatter_part(void *context, struct team_range part)
{
    const struct pass *pass = context;
    const struct counting_sort *counting_sort = pass->counting_sort;
    uint64_t *cursors = counting_sort->cursors +
                        part.begin / pass->part_size * cursors_per_part(counting_sort->buckets);
    for (uint64_t begin = part.begin; begin < part.end && !control_stopped(pass->control);
         begin += pass->piece_size)
        counting_sort->scatter(counting_sort->context, begin,
                               smaller(begin + pass->piece_size, part.end), cursors, pass->placing);
}

static bool scatter_all(struct call *call, const struct counting_sort *counting_sort, bool placing)
{
    uint64_t parts = parts_for(call->tuning, counting_sort->items * counting_sort->item_steps);
    struct pass pass = {counting_sort, call->control, .part_size = counting_sort->items / parts + 1,
                        .piece_size = divide_up(call->tuning->grain, counting_sort->item_steps),
                        .placing = placing};
    return team_for_ranges(call, counting_sort->items, pass.part_size, scatter_part, &pass);
}

bool counting_sort_count(struct call *call, struct arrays *scratch,
                         struct counting_sort *counting_sort)
{
    uint64_t parts = parts_for(call->tuning, counting_sort->items * counting_sort->item_steps);
    uint64_t stride = cursors_per_part(counting_sort->buckets);
    counting_sort->starts = arrays_add(call, scratch, counting_sort->buckets + 1, sizeof(uint64_t));
    counting_sort->cursors = arrays_add_zeroed(call, scratch, parts * stride, sizeof(uint64_t));
    if (!scatter_all(call, counting_sort, false))
        return false;

    uint64_t start = 0;
    for (uint32_t bucket = 0; bucket < counting_sort->buckets; bucket++) {
        counting_sort->starts[bucket] = start;
        for (uint64_t part = 0; part < parts; part++) {
            uint64_t *cursor = &counting_sort->cursors[part * stride + bucket], outputs = *cursor;
            *cursor = start;
            start += outputs;
        }
    }
    counting_sort->starts[counting_sort->buckets] = start;
    return true;
}

bool counting_sort_place(struct call *call, const struct counting_sort *counting_sort)
{
    return scatter_all(call, counting_sort, true);
}
