#include "tests/unit/read/load.h"

#include <stdlib.h>
#include <string.h>

#define BANNER(kind) "%%MatrixMarket matrix coordinate " kind "\n"
#define GENERAL BANNER("pattern general")

static const struct {
    const char *text;
    enum choice asked;
    bool directed;
    uint32_t vertices;
    const char *edges;
} readable[] = {
    {GENERAL "3 3 2\n1 2\n2 3\n", CHOICE_AUTO, true, 3, "1>2|2>3"},
    {GENERAL "3 3 2\n1 2\n2 3\n", CHOICE_NO, false, 3, "1>2|2>3"},
    {GENERAL "0 0 0", CHOICE_AUTO, true, 0, ""},
    {GENERAL "2147483647 2147483647 1\n2147483647 1\n", CHOICE_AUTO, true, MAX_VERTICES,
     "2147483647>1"},
    {BANNER("pattern symmetric") "5 5 2\n2 1\n3 2\n", CHOICE_AUTO, false, 5, "2>1|3>2"},
    {BANNER("pattern symmetric") "2 2 2\n2 1\n2 2\n", CHOICE_YES, true, 2, "1>2|2>1|2>2"},
    {BANNER("real general") "4 4 2\n2 2 0\n4 4 .5\n", CHOICE_AUTO, true, 4, "2>2|4>4"},
    {BANNER("complex hermitian") "2 2 1\n2 1 -1e3 4\n", CHOICE_AUTO, false, 2, "2>1"},
    {"\xef\xbb\xbf\r\n%matrixmarket MATRIX Coordinate Integer Skew-Symmetric\r\n% c\r\n\r\n"
     " 3\t3 2 \r\n  02 1 7\r\n% c\r\n\r\n3\t1\t7",
     CHOICE_AUTO, false, 3, "2>1|3>1"},
};

START_TEST(gives_the_declared_vertices_and_every_entry)
{
    struct load load = {.options.directed = readable[_i].asked, .budget.limit = 1 << 20};
    ck_assert_msg(load_string(&load, readable[_i].text), "%s", load.err.message);
    ck_assert_str_eq(load.result.format, "mtx");
    ck_assert_int_eq(load.result.edges.directed, readable[_i].directed);
    ck_assert_uint_eq(load.result.edges.vertices, readable[_i].vertices);
    expect_edges(&load, true, readable[_i].edges);
}
END_TEST

static const struct bad_text refused[] = {
    {GENERAL "3 3 2500000000\n1 2\n2 3\n", 2, "declares 2500000000 entries, but the file has 2"},
    {GENERAL "3 3 18446744073709551617\n1 2\n", 2, "18446744073709551617"},
    {GENERAL "3 3 1\n1 2\n2 3\n", 2, "the file has 2"},
    {GENERAL "3 3 2\n1 2\n0 3\n", 4, "index 0"},
    {GENERAL "3 3 1\n1 4\n", 3, "index 4"},
    {GENERAL "3 3 1\n1 4294967298\n", 3, "4294967298"},
    {GENERAL "3 3 1\n1 -2\n", 3, "'-2'"},
    {GENERAL "3 3 1\n1\n", 3, "two indices"},
    {BANNER("real general") "3 3 1\n1 2 \n", 3, "a value"},
    {GENERAL "% c\n", 3, "before its size line"},
    {GENERAL "3 3\n", 2, "three whole numbers"},
    {GENERAL "3 4 0\n", 2, "3 by 4"},
    {BANNER("pattern"), 1, "cannot read the banner"},
    {"%%MatrixMarket matrix array real general\n1 1\n0\n", 1, "dense"},
    {"1 2\n", 1, "no Matrix Market banner"},
};

START_TEST(names_the_cause)
{
    struct load load = {.options.format = "mtx", .budget.limit = 1 << 20};
    expect_refusal(&load, load_string(&load, refused[_i].text), refused[_i].line,
                   refused[_i].words);
}
END_TEST

START_TEST(too_many_vertices_are_quoted_as_written)
{
    struct load load = {0};
    ck_assert(!load_string(&load, GENERAL "4294967299 4294967299 1\n1 2\n"));
    ck_assert_int_eq(load.err.kind, ERR_TOO_LARGE);
    ck_assert(strstr(load.err.message, "4294967299"));
}
END_TEST

START_TEST(a_large_matrix_follows_long_comments)
{
    enum { ORDER = 100000, COMMENTS = 30000 };
    struct text text = {0};
    text_print(&text, "%s", BANNER("real symmetric"));
    for (int i = 0; i < COMMENTS; i++)
        text_print(&text, "%% %d\n", i);
    text_print(&text, "%d %d %d\n", ORDER, ORDER, ORDER - 1);
    for (int i = 1; i < ORDER; i++)
        text_print(&text, "%d %d %d.5\n", i + 1, i, i);

    struct load load = {.options.directed = CHOICE_YES};
    ck_assert_msg(load_string(&load, text.bytes), "%s", load.err.message);
    ck_assert_uint_eq(load.result.edges.count, 2 * (ORDER - 1));
    struct edge *edges = sorted_edges(&load.result.edges);
    for (uint32_t i = 0; i < load.result.edges.count; i++)
        if (edges[i].source != (i + 1) / 2 || edges[i].target != i / 2 + (i + 1) % 2)
            ck_abort_msg("edge %u is wrong", i);
    free(edges);
    load_free(&load);

    text_print(&text, "1 0 1\n");
    expect_refusal(&load, load_string(&load, text.bytes), COMMENTS + ORDER + 2, "index 0");
    free(text.bytes);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, gives_the_declared_vertices_and_every_entry, 0, COUNT(readable));
    tcase_add_loop_test(tests, names_the_cause, 0, COUNT(refused));
    tcase_add_test(tests, too_many_vertices_are_quoted_as_written);
    tcase_add_test(tests, a_large_matrix_follows_long_comments);
}
