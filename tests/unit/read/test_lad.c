/* LAD: a count of vertices, then each one's degree and neighbours. */
#include "tests/unit/read/load.h"

#include <stdlib.h>

static const struct {
    const char *text;
    uint32_t vertices;
    const char *edges;
} readable[] = {
    {"3\n1 1 \n2 0 2 \n1 1 \n", 3, "0>1|1>0|1>2|2>1"},
    {"\xef\xbb\xbf# pattern\r\n4\r\n0\r\n\r\n2\t1\t0\r\n0\r\n0", 4, "1>0|1>1"},
    {"0\n", 0, ""},
};

START_TEST(gives_the_edges)
{
    struct load load = {
        .options = {.format = "lad", .directed = _i % 2 ? CHOICE_YES : CHOICE_AUTO}};
    ck_assert(load_string(&load, readable[_i].text));
    ck_assert_uint_eq(load.result.edges.vertices, readable[_i].vertices);
    ck_assert_int_eq(load.result.edges.directed, _i % 2);
    ck_assert_ptr_null(load.result.labels);
    expect_edges(&load, true, readable[_i].edges);
}
END_TEST

static const struct bad_text refused[] = {
    {"", 0, "empty"},
    {"0 1\n1 2\n", 1, "number of vertices"},
    {"2000000000\n1 1\n", 1, "2000000000 vertices, but the file has 1"},
    {"2\n1 1\n2000000000 0\n", 3, "degree '2000000000', but lists 1"},
    {"2\n7 1 1\n7 1 0\n", 2, "without labels"},
    {"2\n1 2\n1 1\n", 2, "from 0 to 1"},
    {"2\n1 -1\n0\n", 2, "'-1'"},
    {"1\n0\n1\n0\n", 3, "follows the last"},
};

START_TEST(names_the_cause_in_little_memory)
{
    struct load load = {.options.format = "lad", .budget.limit = 1 << 20};
    expect_refusal(&load, load_string(&load, refused[_i].text), refused[_i].line,
                   refused[_i].words);
}
END_TEST

START_TEST(a_long_line_and_many_lines_keep_their_places)
{
    enum { LEAVES = 40000 };
    struct text text = {0};
    text_print(&text, "%d\r\n%d", LEAVES + 1, LEAVES);
    for (int i = 1; i <= LEAVES; i++)
        text_print(&text, " %d", i);
    for (int i = 1; i <= LEAVES; i++)
        text_print(&text, "\r\n1 0");
    struct load load = {.delivery = _i ? BY_PIPE : BY_FILE};
    expect_refusal(&load, load_string(&load, text.bytes), 1, "format=lad");

    load.options.format = "lad";
    ck_assert(load_string(&load, text.bytes));
    struct edge *edges = sorted_edges(&load.result.edges);
    for (uint32_t i = 0; i < LEAVES; i++)
        if (edges[i].target != i + 1 || edges[LEAVES + i].source != i + 1)
            ck_abort_msg("leaf %u is wrong", i + 1);
    load_free(&load);

    text_print(&text, " 0");
    expect_refusal(&load, load_string(&load, text.bytes), LEAVES + 2, "but lists 2");
    free(edges);
    free(text.bytes);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, gives_the_edges, 0, COUNT(readable));
    tcase_add_loop_test(tests, names_the_cause_in_little_memory, 0, COUNT(refused));
    tcase_add_loop_test(tests, a_long_line_and_many_lines_keep_their_places, 0, 2);
}
