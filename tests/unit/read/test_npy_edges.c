/* Edges in .npy arrays. The items are written for a little-endian host. */
#include "tests/unit/read/load.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define ITEMS(type, ...) (const type[]){__VA_ARGS__}, sizeof((const type[]){__VA_ARGS__})
#define COLUMNS(...) .has_columns = true, .columns = {__VA_ARGS__}
#define AT(place)                                                                                  \
    {                                                                                              \
        .position = (place)                                                                        \
    }

struct array {
    const char *type, *shape;
    const void *items;
    size_t bytes;
};

static struct text saved(struct array array, bool is_fortran)
{
    struct text text = {0};
    text_add(&text, "\x93NUMPY\1\0\0\0", 10);
    text_print(&text, "{'descr': %s, 'fortran_order': %s, 'shape': %s, }\n", array.type,
               is_fortran ? "True" : "False", array.shape);
    text.bytes[8] = (char)(text.length - 10);
    text_add(&text, array.items, array.bytes);
    return text;
}

static bool load_array(struct load *load, struct array array, bool is_fortran)
{
    struct text text = saved(array, is_fortran);
    bool ok = load_bytes(load, text.bytes, text.length);
    free(text.bytes);
    return ok;
}

static const struct {
    struct array array;
    const char *edges;
    struct read_options options;
} readable[] = {
    {{"'<i8'", "(2, 2)", ITEMS(int64_t, 1, 2, 3, 4)}, "1>2|3>4", {0}},
    {{"'<i4'", "(2, 3)", ITEMS(int32_t, 1, 2, -9, 3, 4, -9)}, "1>2|3>4", {0}},
    {{"'<u2'", "(2, 4)", ITEMS(uint16_t, 1, 2, 3, 65535, 5, 6, 7, 8)}, "1>5|2>6|3>7|65535>8", {0}},
    {{"'|i1'", "(2, 1)", ITEMS(int8_t, -128, 127)}, "-128>127", {0}},
    {{"'>i2'", "(1, 2)", ITEMS(uint8_t, 1, 0, 255, 254)}, "256>-2", {0}},
    {{"'>f4'", "(1, 2)", ITEMS(uint8_t, 0x40, 0, 0, 0, 0x80, 0, 0, 0)}, "2>0", {0}},
    {{"'<u4'", "(1, 2)", ITEMS(uint32_t, 1U << 31, UINT32_MAX)}, "2147483648>4294967295", {0}},
    {{"'<u8'", "(1, 2)", ITEMS(uint64_t, UINT64_MAX, 0)}, "18446744073709551615>0", {0}},
    {{"'<f8'", "(1, 2)", ITEMS(double, -3, 0x1p53 - 1)}, "-3>9007199254740991", {0}},
    {{"'<U2'", "(2, 2)", ITEMS(uint32_t, '7', 0, 0xe9, 0x6771, '0', '7', 0x1f600, 0x1f600)},
     "7>é東|07>😀😀",
     {0}},
    {{"'|S2'", "(1, 2)", "ab7", 4}, "ab>7", {0}},
    {{"'<i8'", "(0, 2)", "", 0}, "", {0}},
    {{"'|u1'", "(1, 4)", ITEMS(uint8_t, 1, 2, 3, 4)}, "4>2", {COLUMNS(AT(3), AT(1))}},
    {{"[('f0', '|u1'), ('', '|V1'), ('f1', '|S1')]", "(1,)", "\1?x", 3}, "1>x", {0}},
    {{"[('shape', '|b1'), ('To', '|u1'), ('from', '|u1')]", "(1,)", "\1\2\3", 3}, "3>2", {0}},
    {{"[('x', '|u1'), ('y', '|u1')]", "(1,)", "\1\2", 2}, "2>1", {COLUMNS({"y"}, {"x"})}},
};

START_TEST(gives_the_edges)
{
    struct load load = {.options = readable[_i].options};
    ck_assert_msg(load_array(&load, readable[_i].array, false), "%s", load.err.message);
    ck_assert_str_eq(load.result.format, "npy");
    expect_edges(&load, true, readable[_i].edges);
}
END_TEST

static const struct array weighted[] = {
    {"'<f4'", "(2, 3)", ITEMS(float, 2, 3, 5, 1, 2, 7)},
    {"'|S1'", "(2, 3)", "235127", 6},
    {"[('weight', '|u1'), ('n', '|u1'), ('src', '|u1'), ('dst', '|u1')]", "(2,)",
     ITEMS(uint8_t, 5, 0, 2, 3, 7, 1, 1, 2)},
};

START_TEST(finds_the_weights)
{
    struct load load = {.options.weighted = true};
    ck_assert_msg(load_array(&load, weighted[_i], false), "%s", load.err.message);
    ck_assert(weights_of(load.result.weights)[0] == 7 && weights_of(load.result.weights)[1] == 5);
    expect_edges(&load, true, "1>2|2>3");
}
END_TEST

static const struct {
    struct array array;
    const char *words;
    struct read_options options;
} refused[] = {
    {{"'|u1'", "(4,)", "abcd", 4}, "shape '(4,)'", {0}},
    {{"'|u1'", "(1, 4)", "abcd", 4}, "shape", {0}},
    {{"'|u1'", "(1, 2, 2)", "abcd", 4}, "shape", {0}},
    {{"'|O'", "(1, 2)", "", 0}, "type '|O'", {0}},
    {{"'|b1'", "(1, 2)", "\1\1", 2}, "type '|b1'", {0}},
    {{"'<U0'", "(1, 2)", "", 0}, "type", {0}},
    {{"'|u1'", "(3, 2)", "abcde", 5}, "ends before", {0}},
    {{"'|u1'", "(2, 4000000000000)", "abcde", 5}, "ends before", {0}},
    {{"'<u8'", "(99999999999999999999, 2)", "", 0}, "more edges than", {0}},
    {{"'|u1'", "(2, 2)", "abcde", 5}, "goes on", {0}},
    {{"'<f8'", "(2, 2)", ITEMS(double, 1, 2, 3, 4.5)}, "row 1 of the array: the id 4.5", {0}},
    {{"'<f8'", "(2, 1)", ITEMS(double, 1, NAN)}, "column 0 of the array: the id nan", {0}},
    {{"'<f4'", "(1, 2)", ITEMS(float, 1, 0x1p24F)}, "too large for a float32", {0}},
    {{"'<U1'", "(1, 2)", ITEMS(uint32_t, 'a', 0)}, "empty", {0}},
    {{"'<U1'", "(1, 2)", ITEMS(uint32_t, 'a', 0xd800)}, "UTF-8", {0}},
    {{"'<U1'", "(1, 2)", ITEMS(uint32_t, 'a', 0x1000061)}, "UTF-8", {0}},
    {{"'|u1'", "(1, 2)", "ab", 2}, "only a source and a target", {.weighted = true}},
    {{"'|i1'", "(1, 3)", ITEMS(int8_t, 1, 2, -1)}, "row 0", {.weighted = true}},
    {{"'|u1'", "(2, 2)", "\0\1\1\2", 4}, "row 1", {.has_vertex_count = true, .vertex_count = 2}},
    {{"'|i1'", "(1, 2)", ITEMS(int8_t, 0, -1)},
     "'-1'",
     {.has_vertex_count = true, .vertex_count = 2}},
    {{"[('a', '|u1')]", "(1,)", "a", 1}, "fewer than two", {0}},
    {{"[('a', '|u1', (2,))]", "(1,)", "ab", 2}, "simple type", {0}},
    {{"[('n', '|u1'), ('src', '|u1'), ('x', '|u1')]", "(1,)", "abc", 3}, "give columns", {0}},
};

START_TEST(names_the_cause)
{
    struct load load = {.options = refused[_i].options, .budget.limit = 4 << 20};
    expect_refusal(&load, load_array(&load, refused[_i].array, false), 0, refused[_i].words);
}
END_TEST

static const struct read_options unusable[] = {
    {.encoding = "latin1"},  {.separator = ","},      {.header = CHOICE_YES},
    {COLUMNS(AT(0), AT(2))}, {COLUMNS(AT(1), AT(1))}, {COLUMNS({"source"}, {"target"})},
};

START_TEST(refuses_unusable_options)
{
    struct load load = {.options = unusable[_i]};
    ck_assert(!load_array(&load, readable[0].array, false));
    ck_assert_int_eq(load.err.kind, ERR_INVALID_PARAMS);
}
END_TEST

START_TEST(vertices_declares_isolated_ones)
{
    struct load load = {.options = {.has_vertex_count = true, .vertex_count = 9}};
    ck_assert(load_array(&load, readable[0].array, false));
    ck_assert_uint_eq(load.result.edges.vertices, 9);
    expect_edges(&load, true, "1>2|3>4");
}
END_TEST

/* Edge i goes from i to i + 1, in every layout and by every delivery. */
START_TEST(a_large_array_is_whole_and_its_first_error_is_given)
{
    enum { EDGES = 300000, FIRST_BAD = 131000 };
    bool is_fortran = _i & 1, is_transposed = _i & 2, by_columns = is_fortran != is_transposed;
    int32_t *items = malloc(2 * sizeof *items * EDGES);
    for (int32_t i = 0; i < EDGES; i++)
        for (int32_t end = 0; end < 2; end++)
            items[by_columns ? end * EDGES + i : 2 * i + end] = i + end;
    struct array array = {"'<i4'", is_transposed ? "(2, 300000)" : "(300000, 2)", items,
                          2 * sizeof *items * EDGES};
    struct load load = {.delivery = _i / 4};
    ck_assert_msg(load_array(&load, array, is_fortran), "%s", load.err.message);
    ck_assert_uint_eq(load.result.edges.count, EDGES);
    struct edge *edges = sorted_edges(&load.result.edges);
    for (uint32_t i = 0; i < EDGES; i++)
        if (edges[i].source != i || edges[i].target != i + 1)
            ck_abort_msg("edge %u is wrong", i);
    free(edges);
    load_free(&load);

    array.bytes--;
    expect_refusal(&load, load_array(&load, array, is_fortran), 0, "ends before");
    array.bytes++;
    load.options = (struct read_options){.has_vertex_count = true, .vertex_count = FIRST_BAD + 1};
    expect_refusal(&load, load_array(&load, array, is_fortran), 0, " 131000 of the array");
    free(items);
}
END_TEST

START_TEST(the_first_weight_is_the_first_in_the_array)
{
    enum { EDGES = 300000, DISTINCT = 1000 };
    int32_t(*columns)[EDGES] = malloc(4 * sizeof *columns);
    for (int32_t i = 0; i < EDGES; i++) {
        columns[0][i] = i;
        columns[1][i] = DISTINCT;
        columns[2][i] = i / (EDGES / DISTINCT);
        columns[3][i] = -1;
    }
    struct load load = {.options = {COLUMNS(AT(2), AT(1), AT(0)), .has_weight_column = true,
                                    .weighted = true, .repeats = REPEATS_FIRST},
                        .delivery = _i};
    struct array array = {"'<i4'", "(300000, 4)", columns, 4 * sizeof *columns};
    ck_assert_msg(load_array(&load, array, true), "%s", load.err.message);
    ck_assert_uint_eq(load.result.weights->length, DISTINCT);
    for (int i = 0, row = 0; i < DISTINCT; i++, row += EDGES / DISTINCT)
        ck_assert(weights_of(load.result.weights)[i] == row);
    load_free(&load);
    free(columns);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, gives_the_edges, 0, COUNT(readable));
    tcase_add_loop_test(tests, finds_the_weights, 0, COUNT(weighted));
    tcase_add_loop_test(tests, names_the_cause, 0, COUNT(refused));
    tcase_add_loop_test(tests, refuses_unusable_options, 0, COUNT(unusable));
    tcase_add_test(tests, vertices_declares_isolated_ones);
    tcase_add_loop_test(tests, a_large_array_is_whole_and_its_first_error_is_given, 0, 8);
    tcase_add_loop_test(tests, the_first_weight_is_the_first_in_the_array, BY_FILE, BY_PIPE + 1);
}
