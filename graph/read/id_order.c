/* A merge sort, so that the work comes in steps that can be shared out and cancelled. */
#include "graph/read/id_order.h"

#include "graph/counted.h"
#include "graph/read/steps.h"

#include <stdlib.h>
#include <string.h>

enum { STEP_ENTRIES = 1 << 14 };

struct sorting {
    struct dictionary_entry *from, *to;
    size_t count;
    size_t run; /* `from` is made of sorted runs of this length. */
};

static size_t at_most(size_t value, size_t limit)
{
    return value < limit ? value : limit;
}

/* An integer that is ordered as the name's first bytes are, to settle most comparisons without
 * a visit to the name. */
static int64_t leading_bytes(const char *name)
{
    uint64_t bytes = 0;
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes = bytes << 8 | (*name ? (unsigned char)*name++ : 0);
    return (int64_t)(bytes ^ UINT64_C(1) << 63);
}

static int compare_entries(const void *first, const void *second)
{
    const struct dictionary_entry *a = first, *b = second;
    if (!a->name != !b->name)
        return a->name ? 1 : -1;
    if (a->integer != b->integer)
        return a->integer < b->integer ? -1 : 1;
    return a->name && b->name ? strcmp(a->name, b->name) : 0;
}

static bool sort_run(void *context, size_t index, struct error *err)
{
    (void)err;
    const struct sorting *sorting = context;
    struct dictionary_entry *run = sorting->from + index * STEP_ENTRIES;
    size_t count = at_most(sorting->count - index * STEP_ENTRIES, STEP_ENTRIES);
    for (size_t i = 0; i < count; i++)
        if (run[i].name)
            run[i].integer = leading_bytes(run[i].name);
    qsort(run, count, sizeof *run, compare_entries);
    return true;
}

/* Writes one step's worth of the merger of two runs, having found by bisection how much of each
 * run comes before it. */
static bool merge_part(void *context, size_t index, struct error *err)
{
    (void)err;
    const struct sorting *sorting = context;
    const struct dictionary_entry *from = sorting->from;
    size_t out = index * STEP_ENTRIES, out_end = at_most(out + STEP_ENTRIES, sorting->count);
    size_t start = out - out % (2 * sorting->run);
    size_t middle = at_most(start + sorting->run, sorting->count);
    size_t end = at_most(middle + sorting->run, sorting->count);

    size_t left = out - at_most(out - start, end - middle), high = at_most(out, middle);
    while (left < high) {
        size_t probe = left + (high - left) / 2;
        if (compare_entries(&from[probe], &from[middle + (out - probe) - 1]) < 0)
            left = probe + 1;
        else
            high = probe;
    }
    for (size_t right = middle + (out - left); out < out_end; out++) {
        bool take_left =
            right == end || (left < middle && compare_entries(&from[left], &from[right]) < 0);
        sorting->to[out] = from[take_left ? left++ : right++];
    }
    return true;
}

struct dictionary_entry *ids_in_order(struct dictionary *dictionary, struct budget *budget,
                                      const struct control *control, struct error *err)
{
    size_t count = dictionary_size(dictionary), steps = (count + STEP_ENTRIES - 1) / STEP_ENTRIES;
    size_t bytes = count * sizeof(struct dictionary_entry);
    struct sorting sorting = {.from = counted_alloc(budget, bytes, err), .count = count};
    if (!sorting.from)
        return NULL;
    dictionary_list(dictionary, sorting.from);
    sorting.to = counted_alloc(budget, bytes, err);
    bool ok = sorting.to && run_steps(sort_run, &sorting, steps, count, control, err);
    for (sorting.run = STEP_ENTRIES; ok && sorting.run < count; sorting.run *= 2) {
        ok = run_steps(merge_part, &sorting, steps, count, control, err);
        struct dictionary_entry *merged = sorting.to;
        sorting.to = sorting.from;
        sorting.from = merged;
    }
    counted_free(sorting.to);
    if (!ok)
        counted_free(sorting.from);
    return ok ? sorting.from : NULL;
}
