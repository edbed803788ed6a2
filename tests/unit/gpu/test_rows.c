/* Ids numbered and weights merged on the card, against a sort of whole rows. */
#include "graph/rows.h"
#include "runtime/counted.h"
#include "tests/unit/gpu/stream_rig.h"

#include <stdlib.h>

enum { BLOCKS = 3, RUNS = 2 * BLOCKS, MOST_ROWS = 1500 };

struct row {
    int64_t ends[2];
    double weight;
    size_t place;
};

struct input {
    struct row rows[MOST_ROWS];
    struct edge lower[MOST_ROWS], upper[MOST_ROWS];
    double weights[MOST_ROWS];
    struct edge_block blocks[BLOCKS];
    struct row_run runs[RUNS];
    struct edge_list edges;
    struct row_work work;
    struct budget host;
};

static int64_t draw_id(uint64_t *seed, int kind, uint64_t variety)
{
    static const int64_t extremes[] = {INT64_MIN, INT64_MIN + 1, -1,        0,        INT32_MAX,
                                       1LL << 31, UINT32_MAX,    1LL << 32, INT64_MAX};
    uint64_t drawn = random_below(seed, variety);
    if (kind == 0)
        return (int64_t)(3 * drawn);
    if (kind == 1)
        return extremes[drawn % (sizeof extremes / sizeof *extremes)];
    return (int64_t)(drawn * UINT64_C(0x9e3779b97f4a7c15));
}

/* Each block holds two runs of the input, the later one first. */
static void fill_blocks(struct input *input, size_t count)
{
    size_t at = 0;
    for (size_t b = 0; b < BLOCKS; b++) {
        struct edge_block *block = &input->blocks[b];
        *block = (struct edge_block){input->lower + at, 0, NULL, input->weights + at};
        for (size_t half = 0; half < 2; half++) {
            size_t run = half ? b : b + BLOCKS, first = count * run / RUNS;
            input->runs[run] =
                (struct row_run){run, b, block->count, count * (run + 1) / RUNS - first};
            for (size_t i = 0; i < input->runs[run].count; i++, at++, block->count++) {
                const struct row *row = &input->rows[first + i];
                uint64_t source = (uint64_t)row->ends[0], target = (uint64_t)row->ends[1];
                input->lower[at] = (struct edge){(uint32_t)source, (uint32_t)target};
                input->upper[at] = (struct edge){source >> 32, target >> 32};
                input->weights[at] = row->weight;
                if ((source | target) >> 32)
                    block->upper = input->upper + (block->edges - input->lower);
            }
        }
    }
}

static void draw_input(struct input *input, uint64_t seed)
{
    static const uint64_t varieties[] = {1, 2, 9, 40, 100000};
    int kind = (int)(seed % 3);
    uint64_t variety = varieties[seed / 3 % 5];
    size_t count = 1 + random_below(&seed, random_below(&seed, 4) ? MOST_ROWS : 4);
    bool directed = random_below(&seed, 3) == 0, is_mirrored = random_below(&seed, 2);
    uint64_t rule = random_below(&seed, 4);
    count -= is_mirrored && count > 1 && count % 2;
    for (size_t i = 0; i < count; i++) {
        struct row *row = &input->rows[i];
        double weight = (double)random_below(&seed, UINT64_C(1) << 52) / 1000;
        *row = (struct row){{draw_id(&seed, kind, variety), draw_id(&seed, kind, variety)},
                            i % 7 ? weight : -0.0,
                            i};
        if (is_mirrored && i % 2)
            *row = (struct row){{row[-1].ends[1], row[-1].ends[0]}, row[-1].weight, i};
    }
    fill_blocks(input, count);
    input->edges = (struct edge_list){input->blocks, BLOCKS, count, 2 * (uint32_t)count, directed};
    input->host = (struct budget){.limit = UINT64_MAX};
    input->work = (struct row_work){.id_bits = kind ? 64 : 19,
                                    .weighted = random_below(&seed, 5) > 0,
                                    .keeps_first = rule == 0,
                                    .may_be_both_ways = rule > 1 && !directed,
                                    .runs = input->runs,
                                    .run_count = RUNS,
                                    .budget = &input->host};
}

static int by_id(const void *left, const void *right)
{
    int64_t a = *(const int64_t *)left, b = *(const int64_t *)right;
    return (a > b) - (a < b);
}

static void check_ids(const struct input *input, uint32_t vertices)
{
    static int64_t ids[2 * MOST_ROWS];
    size_t ends = 2 * input->edges.count, distinct = 0;
    for (size_t i = 0; i < ends; i++)
        ids[i] = input->rows[i / 2].ends[i % 2];
    qsort(ids, ends, sizeof *ids, by_id);
    for (size_t i = 0; i < ends; i++)
        if (i == 0 || ids[i] != ids[distinct - 1])
            ids[distinct++] = ids[i];
    ck_assert_uint_eq(vertices, distinct);
    ck_assert_mem_eq(input->work.ids, ids, distinct * sizeof *ids);
}

struct cell {
    uint64_t key;
    size_t place;
    bool is_turned;
    double weight;
};

static int by_cell(const void *left, const void *right)
{
    const struct cell *a = left, *b = right;
    return a->key != b->key ? (a->key > b->key) - (a->key < b->key)
                            : (a->place > b->place) - (a->place < b->place);
}

/* The rows that are no loops, sorted. */
static size_t list_cells(const struct input *input, uint32_t vertices, struct cell *cells)
{
    size_t count = 0;
    for (const struct row *row = input->rows; row < input->rows + input->edges.count; row++) {
        const int64_t *ids = input->work.ids;
        uint64_t ends[2];
        for (size_t end = 0; end < 2; end++)
            ends[end] =
                (const int64_t *)bsearch(&row->ends[end], ids, vertices, sizeof *ids, by_id) - ids;
        bool turned = !input->edges.directed && ends[0] > ends[1];
        if (ends[0] != ends[1])
            cells[count++] =
                (struct cell){ends[turned] << 32 | ends[!turned], row->place, turned, row->weight};
    }
    qsort(cells, count, sizeof *cells, by_cell);
    return count;
}

/* Mirrored rows come in pairs, so the two ways are exactly equal or else far apart. */
static bool is_both_ways(const struct cell *cells, size_t count)
{
    for (size_t first = 0, i; first < count; first = i) {
        double sums[2] = {0};
        bool seen[2] = {0};
        for (i = first; i < count && cells[i].key == cells[first].key; i++) {
            sums[cells[i].is_turned] += cells[i].weight;
            seen[cells[i].is_turned] = true;
        }
        if (!seen[0] || !seen[1] || sums[0] != sums[1])
            return false;
    }
    return true;
}

static void check_edges(struct rig *rig, struct input *input, const struct graph *graph)
{
    static struct cell cells[MOST_ROWS];
    static struct edge built[MOST_ROWS];
    const struct row_work *work = &input->work;
    struct graph_image *image =
        rig->ops->to_image(rig->stream, graph, &input->host, &(struct error){0});
    graph_image_edges(image, built);
    graph_image_free(image);

    size_t count = list_cells(input, graph->vertices, cells), edge = 0;
    bool both_ways = work->may_be_both_ways && is_both_ways(cells, count);
    long double total = 0;
    for (size_t first = 0, i; first < count; first = i, edge++) {
        double weight = 0;
        for (i = first; i < count && cells[i].key == cells[first].key; i++)
            if (work->keeps_first ? i == first : !(both_ways && cells[i].is_turned))
                weight += cells[i].weight;
        total += weight;
        ck_assert_uint_eq(edge_key(built[edge]), cells[first].key);
        if (work->weighted) {
            ck_assert_uint_eq(work->by_edge->keys[edge], cells[first].key);
            ck_assert_mem_eq(&work->by_edge->values[edge], &weight, sizeof weight);
        }
    }
    ck_assert_uint_eq(graph->edges, edge);
    ck_assert_uint_eq(graph->loops_dropped, input->edges.count - count);
    if (!work->weighted)
        return;
    ck_assert_uint_eq(work->by_edge->count, edge);
    ck_assert(work->is_both_ways == both_ways);
    ck_assert(fabsl(work->total_weight - total) <= total * 1e-12L);
}

/* False if the build failed. */
static bool build_and_check(struct input *input, const char *tuning, struct error *err)
{
    struct rig rig;
    rig_open_tuned(&rig, 0, tuning);
    uint64_t bound = rig.ops->build_rows_bytes(rig.engine, &input->edges, &input->work);
    ck_assert_uint_ne(bound, UINT64_MAX);
    struct graph *graph = rig.ops->build_rows(rig.stream, &input->edges, &input->work, err);
    ck_assert_uint_le(rig.ops->memory(rig.engine).peak - rig.idle_bytes, bound);
    if (graph) {
        input->host.limit = UINT64_MAX;
        check_ids(input, graph->vertices);
        check_edges(&rig, input, graph);
        rig.ops->graph_free(rig.engine, graph);
    }
    counted_free(input->work.ids);
    overlay_free(input->work.by_edge);
    ck_assert_uint_eq(budget_used(&input->host), 0);
    rig_close(&rig);
    return graph != NULL;
}

static struct input input;

START_TEST(rows_become_the_graph_and_its_weights)
{
    static const char *const tunings[] = {
        "least_raw_rows=1", "least_raw_rows=1,summed_rows=7,own_sort_keys=0,cub_items=500"};
    for (uint64_t seed = 30 * _i; seed < 30 * (uint64_t)(_i + 1); seed++) {
        struct error err = {0};
        draw_input(&input, seed);
        ck_assert_msg(build_and_check(&input, tunings[seed % 2], &err), "%s", err.message);
    }
}
END_TEST

START_TEST(a_host_without_room_for_the_results_gets_all_memory_back)
{
    struct error err = {0};
    for (uint64_t limit = 0;; limit += 3000) {
        draw_input(&input, 14);
        input.work.weighted = true;
        input.host.limit = limit;
        if (build_and_check(&input, "least_raw_rows=1", &err))
            break;
        ck_assert_int_eq(err.kind, ERR_OUT_OF_MEMORY);
    }
    ck_assert_int_eq(err.kind, ERR_OUT_OF_MEMORY);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, rows_become_the_graph_and_its_weights, 0, 4);
    tcase_add_test(tests, a_host_without_room_for_the_results_gets_all_memory_back);
}
