/* Labelled graphs in rows tagged t, v and e. */
#include "runtime/parallel.h"
#include "tests/unit/read/load.h"

#include <stdlib.h>

#define VERTICES "v 0 A 1\nv 1 B 1\nv 2 A 0\n"

static const struct {
    const char *text, *labels, *edges;
    struct read_options options;
} readable[] = {
    {"t 3 1\n" VERTICES "e 0 1\n", "0=A|1=B|2=A", "0>1", {0}},
    {"t # 0\n" VERTICES "e 1 0 7\ne 2 2 x\nt # -1\n", "0=A|1=B|2=A", "1>0|2>2", {0}},
    {"t #5\n" VERTICES "e 0 1", "0=A|1=B|2=A", "0>1", {.directed = CHOICE_YES}},
    {VERTICES "e 0 1\n", "0=A|1=B|2=A", "0>1", {.format = "tve"}},
    {"\xef\xbb\xbf# query\r\n\r\nT\t2\t1\r\nv\t1\t07 \r\n% aside\r\n v 2 7\r\n\r\nE  2\t1\r\n",
     "1=07|2=7",
     "2>1",
     {0}},
    {"t 3 2\nv 9 \"Big \"\"B\"\"\"\nv x \"\"\nv -4 9\ne x 9\ne -4 9\n",
     "-4=9|9=Big \"B\"|x=",
     "-4>9|x>9",
     {0}},
    {"t 0 0\n", "", "", {0}},
    {"t # 0\n", "", "", {0}},
};

START_TEST(gives_the_labels_and_the_edges)
{
    struct load load = {.options = readable[_i].options, .delivery = _i % 2 ? BY_PIPE : BY_FILE};
    expect_labels(&load, load_string(&load, readable[_i].text), readable[_i].labels);
    ck_assert_str_eq(load.result.format, "tve");
    ck_assert_int_eq(load.result.edges.directed, load.options.directed == CHOICE_YES);
    expect_edges(&load, true, readable[_i].edges);
}
END_TEST

static const struct {
    const char *text;
    uint64_t line;
    const char *words;
    struct read_options options;
} refused[] = {
    {"t 3 2\n", 1, "3 vertices, but the file has 0", {0}},
    {"t 2000000000 0\n" VERTICES, 1, "2000000000 vertices, but the file has 3", {0}},
    {"t 4 0\n" VERTICES "v 0 A\n", 1, "4 vertices, but the file has 3", {0}},
    {"t 3 99999999999999999999\n" VERTICES "e 0 1\n", 1, "99999999999999999999 edges", {0}},
    {"t 3 0\n" VERTICES "e 0 1\n", 1, "0 edges, but the file has 1", {0}},
    {"t 3 1\n" VERTICES "e 0 3\n", 5, "the id '3'", {0}},
    {"t 3 1\n" VERTICES "e 0 01\n", 5, "the id '01'", {0}},
    {"t 3 1\n" VERTICES "e 0\n", 5, "is not 'e ID ID'", {0}},
    {"t 3 1\n" VERTICES "0 1\n", 5, "is not 'e ID ID'", {0}},
    {"t 3 1\ne 0 1\n" VERTICES, 2, "before the first edge", {0}},
    {"t # 0\n" VERTICES "e 0 1\nv 3 A\n", 6, "comes after an edge", {0}},
    {"t # 0\n" VERTICES "t # 1\n" VERTICES, 5, "another graph", {0}},
    {"t 3 1\n" VERTICES "e 0 1\nt 3 1\n" VERTICES, 6, "another graph", {0}},
    {"t # 0\n" VERTICES "v 1 C\n", 5, "'C', but already has 'B'", {0}},
    {"t # 0\nv 0\n", 2, "give one label", {0}},
    {"t # 0\nv 0 #red\n", 2, "give one label", {0}},
    {"t # 0\nv 0 New York\n", 2, "give one label", {0}},
    {"t # 0\nv 0 1 2 3\n", 2, "give one label", {0}},
    {"t # 0\nv 0 Zo\xeb\n", 2, "not UTF-8", {0}},
    {"1 2\n", 1, "starts with 't", {.format = "tve"}},
    {"# nothing\n", 0, "empty", {.format = "tve"}},
};

START_TEST(names_the_cause_in_little_memory)
{
    struct load load = {.options = refused[_i].options, .budget.limit = 1 << 20};
    expect_refusal(&load, load_string(&load, refused[_i].text), refused[_i].line,
                   refused[_i].words);
}
END_TEST

START_TEST(refuses_what_no_graph_can_be)
{
    struct load load = {0};
    ck_assert(!load_string(&load, "t 5000000000 1\n" VERTICES));
    ck_assert_int_eq(load.err.kind, ERR_TOO_LARGE);
    load.options.header = CHOICE_YES;
    ck_assert(!load_string(&load, "t 3 0\n" VERTICES));
    ck_assert_int_eq(load.err.kind, ERR_INVALID_PARAMS);
}
END_TEST

/* Ids with gaps are looked up one by one; those without take the fast path. */
START_TEST(a_long_file_keeps_its_ids_and_its_line_numbers)
{
    enum { RING = 60000 };
    parallel_set_threads(3);
    int step = 1 + _i % 2;
    struct text text = {0}, labels = {0};
    text_print(&text, "t %d %d\n", RING, RING);
    for (int i = 0; i < RING; i++) {
        text_print(&text, "v %d %d 2\n", 1 + (RING - 1 - i) * step, (RING - 1 - i) % 11);
        text_print(&labels, "%s%d=%d", i ? "|" : "", 1 + i * step, i % 11);
    }
    for (int i = 0; i < RING; i++)
        text_print(&text, "e %d %d 0\n", 1 + i * step, 1 + (i + 1) % RING * step);
    struct load load = {.delivery = _i / 2 ? BY_PIPE : BY_FILE};
    expect_labels(&load, load_string(&load, text.bytes), labels.bytes);
    struct edge *edges = sorted_edges(&load.result.edges);
    for (uint32_t i = 0; i < RING; i++)
        if (edges[i].source != i || edges[i].target != (i + 1) % RING)
            ck_abort_msg("edge %u is wrong", i);
    load_free(&load);

    text_print(&text, "e 1 0\n");
    expect_refusal(&load, load_string(&load, text.bytes), 2 * RING + 2, "the id '0'");
    free(edges);
    free(text.bytes);
    free(labels.bytes);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, gives_the_labels_and_the_edges, 0, COUNT(readable));
    tcase_add_loop_test(tests, names_the_cause_in_little_memory, 0, COUNT(refused));
    tcase_add_test(tests, refuses_what_no_graph_can_be);
    tcase_add_loop_test(tests, a_long_file_keeps_its_ids_and_its_line_numbers, 0, 4);
}
