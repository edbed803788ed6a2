/* A radix sort from the lowest digit. Each pass cuts the items into equal parts, counts the digits
 * of each, and moves all parts at once, so a hub costs no more than any other rows. */
#include "graph/keyed_values.h"

#include "runtime/arithmetic.h"
#include "runtime/counted.h"
#include "runtime/steps.h"

#include <string.h>

enum {
    DIGIT_BITS = 11, /* A cache line for each value of a digit stays in the L2 cache. */
    DIGITS = 1 << DIGIT_BITS,
    PART_ITEMS = 1 << 18, /* Far more than DIGITS, since each part keeps a count for every digit. */
};

unsigned vertex_bits(uint32_t vertices)
{
    return vertices > 1 ? 32 - (unsigned)__builtin_clz(vertices - 1) : 0;
}

struct keying keying_of_edges(const struct edge_list *edges)
{
    unsigned bits = vertex_bits(edges->vertices);
    return (struct keying){bits, bits, .lower_end_first = !edges->directed};
}

bool keyed_values_reserve(struct keyed_values *list, uint64_t count, struct error *err)
{
    list->count = count;
    list->items = counted_alloc(list->budget, count * sizeof *list->items, err);
    return list->items != NULL;
}

struct pass {
    struct keyed_value *from, *to;
    uint64_t count;
    size_t parts;
    unsigned shift;
    uint64_t mask;
    uint64_t (*places)[DIGITS]; /* [parts]: first how many have each digit, then where they go. */
};

static bool count_part(void *context, size_t part, struct error *err)
{
    (void)err;
    const struct pass pass = *(const struct pass *)context;
    uint64_t *counts = memset(pass.places[part], 0, sizeof *pass.places);
    for (uint64_t i = part * PART_ITEMS, end = step_end(part, PART_ITEMS, pass.count); i < end; i++)
        counts[pass.from[i].key >> pass.shift & pass.mask]++;
    return true;
}

static void turn_counts_into_places(const struct pass *pass)
{
    uint64_t next = 0;
    for (uint64_t digit = 0; digit <= pass->mask; digit++) {
        for (size_t part = 0; part < pass->parts; part++) {
            uint64_t count = pass->places[part][digit];
            pass->places[part][digit] = next;
            next += count;
        }
    }
}

static bool move_part(void *context, size_t part, struct error *err)
{
    (void)err;
    const struct pass pass = *(const struct pass *)context;
    uint64_t *places = pass.places[part];
    for (uint64_t i = part * PART_ITEMS, end = step_end(part, PART_ITEMS, pass.count); i < end; i++)
        pass.to[places[pass.from[i].key >> pass.shift & pass.mask]++] = pass.from[i];
    return true;
}

static bool run_pass(struct pass *pass, const struct control *control, struct error *err)
{
    if (!run_steps(count_part, pass, pass->parts, pass->count, control, err))
        return false;
    turn_counts_into_places(pass);
    if (!run_steps(move_part, pass, pass->parts, pass->count, control, err))
        return false;
    struct keyed_value *sorted = pass->to;
    pass->to = pass->from;
    pass->from = sorted;
    return true;
}

/* Edge files are often written in order. Any other is found out within a few rows. */
static bool is_sorted(const struct keyed_values *list)
{
    for (uint64_t i = 1; i < list->count; i++)
        if (list->items[i - 1].key >> 1 > list->items[i].key >> 1 ||
            (i % PART_ITEMS == 0 && control_stopped(list->control)))
            return false;
    return true;
}

bool keyed_values_sort(struct keyed_values *list, struct error *err)
{
    if (is_sorted(list))
        return true;
    unsigned bits = list->keying.source_bits + list->keying.target_bits;
    unsigned passes = divide_up(bits, DIGIT_BITS);
    struct pass pass = {
        .from = list->items, .count = list->count, .parts = divide_up(list->count, PART_ITEMS)};
    bool ok = (pass.to = counted_alloc(list->budget, pass.count * sizeof *pass.to, err)) &&
              (pass.places = counted_alloc(list->budget, pass.parts * sizeof *pass.places, err));
    for (unsigned done = 0; ok && done < passes; done++) {
        unsigned low = bits * done / passes, high = bits * (done + 1) / passes;
        pass.shift = 1 + low;
        pass.mask = (UINT64_C(1) << (high - low)) - 1;
        control_report(list->control, "sorting weights", done, passes);
        ok = run_pass(&pass, list->control, err);
    }
    list->items = pass.from;
    counted_free(pass.to);
    counted_free(pass.places);
    return ok;
}
