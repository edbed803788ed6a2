/* Weighted loads: which column, which numbers, and how repeats are merged. */
#include "runtime/parallel.h"
#include "tests/unit/read/load.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MATRIX "%%MatrixMarket matrix coordinate "
#define WEIGHT_COLUMN(source, target, weight)                                                      \
    .has_columns = true, .has_weight_column = true, .columns = {{source}, {target}, {weight}}

static void expect_weights(struct load *load, bool ok, const char *expected)
{
    ck_assert_msg(ok, "%s", load->err.message);
    struct text text = {0};
    text_add(&text, "", 0);
    for (uint64_t i = 0; i < load->result.weights->length; i++)
        text_print(&text, "%s%g", i ? " " : "", weights_of(load->result.weights)[i]);
    ck_assert_str_eq(text.bytes, expected);
    free(text.bytes);
    load_free(load);
}

static const struct {
    const char *text, *weights;
    struct read_options options;
} readable[] = {
    {"3 1 .5\n1 2 1e3\n2 2 9\n2 3 -0\n", "1000 0.5 0", {0}},
    {"cost,Weight,to,from\n1,2,a,b\n", "2", {0}},
    {"from,to,year,count\na,b,1999,4\n", "4", {0}},
    {",source,target,km\n0,a,b,7\n", "7", {0}},
    {"# src dst time weight\n1 2 1700 3\n", "3", {0}},
    {"1 2 {'colour': 'red', 'weight': 2.5}\n2 3 {'weight': 4}\n", "2.5 4", {0}},
    {"a;b;1,234\nb;c;0,5\n", "1.234 0.5", {0}},
    {"1\t2\t1,5\n2\t3\t2\n", "1.5 2", {0}},
    {"a,b,\"1,5\"\nb,c,2\n", "1.5 2", {0}},
    {"1,2,1.234\n", "1.234", {0}},
    {"source,target,weight\n", "", {0}},
    {"1 2 3 4\n", "4", {WEIGHT_COLUMN(.position = 0, .position = 1, .position = 3)}},
    {"x,y,weight,km\na,b,3,4\n", "4", {WEIGHT_COLUMN(.position = 0, .position = 1, "km")}},
    {"1 2 .1\n1 2 .2\n1 2 .3\n2 1 .3\n2 1 .2\n2 1 .1\n", "0.6", {0}},
    {"1 2 5\n2 1 5\n2 3 1\n3 2 1\n3 3 7\n", "5 1", {0}},
    {"1 2 5\n2 1 5\n2 3 1\n3 2 2\n", "10 3", {0}},
    {"1 2 5\n2 1 5\n2 3 0\n", "10 0", {0}},
    {"p edge 3 3\ne 1 2 5\ne 2 1 5\ne 2 3 1\n", "10 1", {0}},
    {"p edge 2 1\ne 1 2 5\ne 2 1 5\n", "5", {0}},
    {MATRIX "real general\n3 3 3\n2 1 4\n1 2 4\n3 1 1\n", "8 1", {.directed = CHOICE_NO}},
    {MATRIX "real general\n3 3 3\n2 1 4\n1 2 4\n3 3 1\n", "4 4", {0}},
    {MATRIX "real general\n3 3 2\n2 1 4\n1 2 4\n", "4", {.directed = CHOICE_NO}},
    {MATRIX "integer symmetric\n3 3 2\n3 1 5\n2 1 4\n", "4 5 4 5", {.directed = CHOICE_YES}},
};

START_TEST(finds_the_weights)
{
    struct load load = {.options = readable[_i].options};
    load.options.weighted = true;
    expect_weights(&load, load_string(&load, readable[_i].text), readable[_i].weights);
}
END_TEST

static const struct bad_text refused[] = {
    {"1 2 4\n1 3 -2\n2 1 1\n3 1 1\n", 2, "'-2' is negative"},
    {"1 2 4\n1 3\n", 2, "weight is missing"},
    {"1,2,4\n1,3,nan\n", 2, "not finite"},
    {"1,2,4\n1,3,1e999\n", 2, "too large"},
    {"1,2,4\n1,3,0x10\n", 2, "not a number"},
    {"1 2 1e308\n2 3 1e308\n", 0, "add up"},
    {"1 2\n2 3\n", 1, "no column for the weight"},
    {"id,source,target\n1,a,b\n", 1, "no column for the weight"},
    {"1 2 3 4\n", 1, "give columns"},
    {"1,2,3\n2,3,1,5\n", 2, "give columns"},
    {"from,to,cost,count\na,b,1,2\n", 1, "give columns"},
    {"1;2;7\n2;3;1,234\n", 2, "comma in '1,234'"},
    {"1;2;7\n2;3;1.234\n", 2, "point in '1.234'"},
    {"1\t2\t1.234\n2\t3\t0,5\n", 1, "point in '1.234'"},
    {MATRIX "pattern general\n2 2 1\n1 2\n", 1, "no values"},
    {MATRIX "complex general\n2 2 1\n1 2 1 1\n", 1, "complex"},
    {MATRIX "real skew-symmetric\n2 2 1\n2 1 1\n", 1, "negative"},
    {MATRIX "real general\n2 2 1\n1 2 -1\n", 3, "negative"},
    {"t 1 0\nv 0 A\n", 1, "no weights"},
};

START_TEST(names_the_cause)
{
    struct load load = {.options.weighted = true};
    expect_refusal(&load, load_string(&load, refused[_i].text), refused[_i].line,
                   refused[_i].words);
}
END_TEST

START_TEST(new_vertices_keep_the_order)
{
    struct load load = {.options.weighted = true};
    ck_assert(load_string(&load, "b 9 1\n9 3 2\n3 b 3\n"));
    const char *labels = "id,label\n1,X\n5,X\na,X\n";
    expect_weights(&load, load_labels(&load, labels, strlen(labels)), "2 3 1");
}
END_TEST

enum { VERTICES = 300, ROWS = 280000 };

static struct row_drawn {
    uint32_t ends[2];
    double weight;
} drawn[ROWS];

/* Half the rows have small weights, so that the two ways often tie. */
static struct text draw_rows(uint64_t seed, size_t count)
{
    struct text text = {0};
    for (struct row_drawn *row = drawn; row < drawn + count; row++) {
        for (size_t end = 0; end < 2; end++)
            row->ends[end] = (uint32_t)random_below(&seed, VERTICES);
        uint64_t thousandths = (row->ends[0] + row->ends[1]) % 2
                                   ? 1000 * random_below(&seed, 3)
                                   : random_below(&seed, UINT64_C(1) << 52);
        row->weight = (double)thousandths / 1000;
        text_print(&text, "%u %u %.17g\n", row->ends[0], row->ends[1], row->weight);
    }
    return text;
}

/* The oracle keeps a cell for every pair of vertices and sorts nothing. */
static void expect_drawn(struct load *load, size_t count)
{
    bool directed = load->result.edges.directed;
    enum repeats repeats = load->options.repeats;
    struct cell {
        double first, total;
        bool seen;
    } *cells = calloc((size_t)VERTICES * VERTICES, sizeof *cells);
    for (const struct row_drawn *row = drawn; row < drawn + count; row++) {
        bool turned = !directed && row->ends[0] > row->ends[1];
        struct cell *cell = &cells[row->ends[turned] * VERTICES + row->ends[!turned]];
        cell->first = cell->seen ? cell->first : row->weight;
        cell->seen = row->ends[0] != row->ends[1];
        cell->total += row->weight;
    }
    const struct property *weights = load->result.weights;
    uint64_t edge = 0;
    for (const struct cell *cell = cells; cell < cells + VERTICES * VERTICES; cell++) {
        double expected = repeats == REPEATS_FIRST ? cell->first : cell->total;
        if (cell->seen && (edge == weights->length || weights_of(weights)[edge++] != expected))
            ck_abort_msg("pair %td should weigh %.17g", cell - cells, expected);
    }
    ck_assert_uint_eq(edge, weights->length);
    ck_assert_uint_eq(load->result.edges.count, count);
    free(cells);
    load_free(load);
}

START_TEST(merges_in_the_order_of_the_file)
{
    parallel_set_threads(_i == 0 ? 1 : 4);
    struct text text = draw_rows(_i + 1, ROWS);
    struct load load = {.options = {.weighted = true,
                                    .repeats = _i % 3,
                                    .directed = _i > 3 ? CHOICE_YES : CHOICE_NO},
                        .delivery = _i % 2 ? BY_PIPE : BY_FILE};
    ck_assert_msg(load_string(&load, text.bytes), "%s", load.err.message);
    expect_drawn(&load, ROWS);
    free(text.bytes);
}
END_TEST

START_TEST(one_row_among_many_decides_for_all)
{
    enum { EDGES = 100000 };
    struct text text = {0};
    for (int i = 0; i < EDGES; i++)
        text_print(&text, "%d %d 3\n%d %d %d\n", i, i + 1, i + 1, i, _i && i == EDGES - 1 ? 4 : 3);
    struct load load = {.options.weighted = true};
    ck_assert_msg(load_string(&load, text.bytes), "%s", load.err.message);
    ck_assert_double_eq(weights_of(load.result.weights)[0], _i ? 6 : 3);
    load_free(&load);
    free(text.bytes);
}
END_TEST

/* About one of these in 2,000 is so near the middle of two doubles that rounding twice could err.
 */
START_TEST(long_weights_round_as_strtod_rounds_them)
{
    enum { EDGES = 40000 };
    static double expected[EDGES];
    struct text text = {0};
    uint64_t seed = 5;
    for (int i = 0; i < EDGES; i++) {
        char weight[40];
        int length = sprintf(weight, "%0*" PRIu64, (int)random_below(&seed, 30) + 1,
                             random_next(&seed) >> random_below(&seed, 16));
        weight[random_below(&seed, (uint64_t)length / 2 + 1)] = i % 16 && length > 1 ? '.' : '0';
        expected[i] = strtod(weight, NULL);
        text_print(&text, "%d,%d,%s\n", i, i + 1, weight);
    }
    struct load load = {.options.weighted = true};
    ck_assert_msg(load_string(&load, text.bytes), "%s", load.err.message);
    ck_assert_uint_eq(load.result.weights->length, EDGES);
    ck_assert(memcmp((const char *)weights_of(load.result.weights), (char *)expected,
                     sizeof expected) == 0);
    load_free(&load);
    free(text.bytes);
}
END_TEST

START_TEST(gives_all_memory_back_when_it_runs_out)
{
    struct text text = draw_rows(7, 3000);
    struct load load = {.options.weighted = true, .budget.limit = 1 << 16};
    for (; !load_string(&load, text.bytes); load.budget.limit += 1 << 12)
        ck_assert_int_eq(load.err.kind, ERR_OUT_OF_MEMORY);
    expect_drawn(&load, 3000);
    free(text.bytes);
}
END_TEST

static bool get_edge(void *context, uint64_t index, struct id ends[2], struct error *err)
{
    (void)context, (void)err;
    for (size_t end = 0; end < 2; end++)
        ends[end] = (struct id){.integer = drawn[index].ends[end]};
    return true;
}

static bool get_weight(void *context, uint64_t index, double *weight, struct error *err)
{
    (void)context, (void)err;
    *weight = drawn[index].weight;
    return true;
}

static bool load_inline(struct load *load, size_t count)
{
    load->budget.limit = 1 << 24;
    return read_inline(get_edge, NULL, "edges", count, false, &load->budget, &load->control,
                       &load->result, &load->err) &&
           read_inline_weights(get_weight, NULL, "edges", load->options.repeats, &load->control,
                               &load->result, &load->err);
}

START_TEST(inline_edges_are_weighed_alike)
{
    free(draw_rows(9, 20000).bytes);
    struct load load = {.options.repeats = _i};
    ck_assert(load_inline(&load, 20000));
    expect_drawn(&load, 20000);

    drawn[700].weight = NAN;
    expect_refusal(&load, load_inline(&load, 1000), 0, "edges[700]: the weight nan");
    load_free(&load);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, finds_the_weights, 0, COUNT(readable));
    tcase_add_loop_test(tests, one_row_among_many_decides_for_all, 0, 2);
    tcase_add_loop_test(tests, names_the_cause, 0, COUNT(refused));
    tcase_add_test(tests, new_vertices_keep_the_order);
    tcase_add_loop_test(tests, merges_in_the_order_of_the_file, 0, 5);
    tcase_add_test(tests, long_weights_round_as_strtod_rounds_them);
    tcase_add_test(tests, gives_all_memory_back_when_it_runs_out);
    tcase_add_loop_test(tests, inline_edges_are_weighed_alike, 0, 3);
}
