/* The sorted rows are cut into parts of one size. An edge belongs to the part that has its first
 * row, so one thread adds up all its weights, in order. */
#include "graph/read/edge_weights.h"

#include "graph/counted.h"
#include "graph/steps.h"
#include "graph/weights_table.h"

#include <float.h>
#include <math.h>

/* A thread's step: long beside the cost of taking one, and short enough for a prompt cancel. */
enum { PART_ROWS = 1 << 16 };

struct merger {
    const struct keyed_weights *rows;
    enum repeats repeats;
    size_t part_count;
    struct part {
        uint64_t edges, first_edge;
        double total;
    } * parts;
    struct overlay *by_edge;
};

struct keying keying_of_edges(const struct edge_list *edges)
{
    unsigned bits = vertex_bits(edges->vertices);
    return (struct keying){bits, bits, .lower_end_first = !edges->directed};
}

static bool starts_edge(const struct keyed_weights *rows, uint64_t row)
{
    uint64_t key = rows->items[row].key;
    struct edge edge = edge_of_key(rows->keying, key);
    return edge.source != edge.target &&
           (row == 0 || !keys_share_edge(key, rows->items[row - 1].key));
}

static double merged_weight(const struct keyed_weights *rows, uint64_t first, enum repeats repeats)
{
    const struct keyed_weight *start = &rows->items[first], *row = start;
    if (repeats == REPEATS_FIRST)
        return fabs(start->weight); /* Of -0. */
    double total = 0, each_way[2] = {0};
    for (; row < rows->items + rows->count && keys_share_edge(row->key, start->key); row++) {
        total += row->weight;
        each_way[key_is_turned(row->key)] += row->weight;
    }
    /* Each addition may round, and the two ways may list the same weights in different orders. */
    double rounding = (double)(row - start - 2) * DBL_EPSILON * fmin(each_way[0], each_way[1]);
    bool listed_both_ways = repeats == REPEATS_AUTO && fabs(each_way[0] - each_way[1]) <= rounding;
    return listed_both_ways ? each_way[0] : total;
}

static bool count_edges(void *context, size_t index, struct error *err)
{
    (void)err;
    const struct merger *merger = context;
    uint64_t edges = 0, end = step_end(index, PART_ROWS, merger->rows->count);
    for (uint64_t row = index * PART_ROWS; row < end; row++)
        edges += starts_edge(merger->rows, row);
    merger->parts[index].edges = edges;
    return true;
}

static bool weigh_edges(void *context, size_t index, struct error *err)
{
    (void)err;
    const struct merger *merger = context;
    const struct keyed_weights *rows = merger->rows;
    uint64_t out = merger->parts[index].first_edge, end = step_end(index, PART_ROWS, rows->count);
    double total = 0;
    for (uint64_t row = index * PART_ROWS; row < end; row++) {
        if (starts_edge(rows, row)) {
            double weight = merged_weight(rows, row, merger->repeats);
            merger->by_edge->keys[out] =
                weight_key(edge_of_key(rows->keying, rows->items[row].key));
            merger->by_edge->values[out++].real = weight;
            total += weight;
        }
    }
    merger->parts[index].total = total;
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
        merger->parts[i].first_edge = count;
        count += merger->parts[i].edges;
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

struct weights *merge_weights(struct keyed_weights *rows, enum repeats repeats, struct error *err)
{
    struct merger merger = {rows, repeats, .part_count = step_count(PART_ROWS, rows->count)};
    bool ok = keyed_weights_sort(rows, err) &&
              (merger.parts =
                   counted_alloc(rows->budget, merger.part_count * sizeof *merger.parts, err)) &&
              for_each_part(count_edges, &merger, err) && make_room(&merger, err) &&
              for_each_part(weigh_edges, &merger, err);
    struct weights *weights = ok ? weights_new(merger.by_edge, merger.by_edge->count,
                                               total_weight(&merger), rows->budget, err)
                                 : NULL;
    overlay_free(merger.by_edge);
    counted_free(merger.parts);
    return weights;
}

struct weights *merge_collected_weights(struct collection *collection, bool both_ways,
                                        enum repeats repeats, struct error *err)
{
    struct keyed_weights rows = {.keying = keying_of_edges(&collection->edges),
                                 .budget = collection->budget,
                                 .control = collection->control};
    rows.keying.both_ways = both_ways;
    struct weights *weights =
        keyed_weights_gather(&rows, collection, err) ? merge_weights(&rows, repeats, err) : NULL;
    counted_free(rows.items);
    return weights;
}
