/* The sorted rows are cut into parts of one size. An edge belongs to the part that has its first
 * row, so one thread adds up all its weights, in order. */
#include "io/read/collect/edge_weights.h"

#include "runtime/counted.h"
#include "runtime/steps.h"

#include <math.h>

/* A thread's step: long beside the cost of taking one, and short enough for a prompt cancel. */
enum { PART_ROWS = 1 << 16 };

struct merger {
    const struct keyed_values *rows;
    enum repeats repeats;
    bool keeps_apart;
    bool is_both_ways; /* Then the turned rows only say again what the others do. */
    size_t part_count;
    struct part {
        uint64_t entries, first_entry;
        double total;
    } * parts;
    struct overlay *by_edge;
};

static bool is_loop(const struct keyed_values *rows, uint64_t row)
{
    struct edge edge = edge_of_key(rows->keying, rows->items[row].key);
    return edge.source == edge.target;
}

static bool starts_edge(const struct keyed_values *rows, uint64_t row)
{
    return !is_loop(rows, row) &&
           (row == 0 || !keys_of_same_edge(rows->items[row].key, rows->items[row - 1].key));
}

static struct ways ways_of_edge(const struct keyed_values *rows, uint64_t first)
{
    struct ways ways = {0};
    for (const struct keyed_value *start = &rows->items[first], *row = start;
         row < rows->items + rows->count && keys_of_same_edge(row->key, start->key); row++)
        ways_add(&ways, key_is_turned(row->key), row->value.real);
    return ways;
}

static bool look_for_one_way(void *context, size_t index, struct error *err)
{
    (void)err;
    struct merger *merger = context;
    uint64_t end = step_end(index, PART_ROWS, merger->rows->count);
    for (uint64_t row = index * PART_ROWS;
         row < end && __atomic_load_n(&merger->is_both_ways, __ATOMIC_RELAXED); row++)
        if (starts_edge(merger->rows, row) && !ways_agree(ways_of_edge(merger->rows, row)))
            __atomic_store_n(&merger->is_both_ways, false, __ATOMIC_RELAXED);
    return true;
}

static bool starts_entry(const struct merger *merger, uint64_t row)
{
    const struct keyed_values *rows = merger->rows;
    if (!merger->keeps_apart)
        return starts_edge(rows, row);
    return !is_loop(rows, row) && !(merger->is_both_ways && key_is_turned(rows->items[row].key));
}

static double weight_of_entry(const struct merger *merger, uint64_t row)
{
    if (merger->keeps_apart || merger->repeats == REPEATS_FIRST)
        return fabs(merger->rows->items[row].value.real); /* Of -0. */
    struct ways ways = ways_of_edge(merger->rows, row);
    return merger->is_both_ways ? ways.straight : ways.total;
}

static bool count_entries(void *context, size_t index, struct error *err)
{
    (void)err;
    const struct merger *merger = context;
    uint64_t entries = 0, end = step_end(index, PART_ROWS, merger->rows->count);
    for (uint64_t row = index * PART_ROWS; row < end; row++)
        entries += starts_entry(merger, row);
    merger->parts[index].entries = entries;
    return true;
}

static bool weigh_entries(void *context, size_t index, struct error *err)
{
    (void)err;
    const struct merger merger = *(const struct merger *)context;
    const struct keyed_values *rows = merger.rows;
    uint64_t out = merger.parts[index].first_entry, end = step_end(index, PART_ROWS, rows->count);
    double total = 0;
    for (uint64_t row = index * PART_ROWS; row < end; row++) {
        if (starts_entry(&merger, row)) {
            double weight = weight_of_entry(&merger, row);
            merger.by_edge->keys[out] = edge_key(edge_of_key(rows->keying, rows->items[row].key));
            merger.by_edge->values[out++].real = weight;
            total += weight;
        }
    }
    merger.parts[index].total = total;
    return true;
}

static bool for_each_part(step_function *step, struct merger *merger, struct error *err)
{
    return run_steps(step, merger, merger->part_count, merger->rows->count, merger->rows->control,
                     err);
}

static bool make_room(struct merger *merger, struct error *err)
{
    uint64_t count = 0;
    for (size_t i = 0; i < merger->part_count; i++) {
        merger->parts[i].first_entry = count;
        count += merger->parts[i].entries;
    }
    merger->by_edge = overlay_new(count, merger->rows->budget, err);
    return merger->by_edge != NULL;
}

static long double total_weight(const struct merger *merger)
{
    long double total = 0;
    for (size_t i = 0; i < merger->part_count; i++)
        total += merger->parts[i].total;
    return total;
}

bool set_weights(struct read_result *result, struct overlay *by_edge, long double total,
                 enum choice both_ways, struct budget *budget, struct error *err)
{
    result->both_ways = by_edge->count > 0 ? both_ways : CHOICE_AUTO;
    result->weights = property_of_edges(by_edge, total, budget, err);
    return result->weights && weights_check_sum(result->weights, err);
}

bool merge_weights(struct keyed_values *rows, enum repeats repeats, struct read_result *result,
                   struct error *err)
{
    enum repeats rule = repeats & ~REPEATS_APART;
    bool decides = rule == REPEATS_AUTO && rows->keying.lower_end_first;
    struct merger merger = {rows, rule, .keeps_apart = rule != repeats && rule != REPEATS_FIRST,
                            .is_both_ways = decides,
                            .part_count = divide_up(rows->count, PART_ROWS)};
    bool ok = keyed_values_sort(rows, err) &&
              (merger.parts =
                   counted_alloc(rows->budget, merger.part_count * sizeof *merger.parts, err)) &&
              (!decides || for_each_part(look_for_one_way, &merger, err)) &&
              for_each_part(count_entries, &merger, err) && make_room(&merger, err) &&
              for_each_part(weigh_entries, &merger, err);
    enum choice both_ways = !decides ? CHOICE_AUTO : merger.is_both_ways ? CHOICE_YES : CHOICE_NO;
    ok = ok &&
         set_weights(result, merger.by_edge, total_weight(&merger), both_ways, rows->budget, err);
    overlay_free(merger.by_edge);
    counted_free(merger.parts);
    return ok;
}

bool merge_collected_weights(struct collection *collection, bool both_ways, enum repeats repeats,
                             struct read_result *result, struct error *err)
{
    struct keyed_values rows = {.keying = keying_of_edges(&collection->edges),
                                .budget = collection->budget,
                                .control = collection->control};
    rows.keying.both_ways = both_ways;
    bool ok = collection_list_weights(collection, &rows, err) &&
              merge_weights(&rows, repeats, result, err);
    counted_free(rows.items);
    return ok;
}
