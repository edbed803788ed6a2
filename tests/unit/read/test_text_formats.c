/* METIS, DIMACS and adjacency lists, and the options that only some formats take. */
#include "tests/unit/read/load.h"

#include <stdlib.h>
#include <string.h>

#define METIS .format = "metis"
#define ADJLIST .format = "adjlist"
#define PATH "1>2|2>3"

static const struct {
    const char *text, *format;
    uint32_t vertices;
    bool directed;
    const char *edges;
    struct read_options options;
} readable[] = {
    {"3 2\n2\n1 3\n2\n", "metis", 3, false, PATH, {0}},
    {"3 2\n2\n1 3\n2\n", "metis", 3, true, "1>2|2>1|2>3|3>2", {.directed = CHOICE_YES}},
    {"% a\n\n5 1 000\r\n\r\n% b\r\n 4 \r\n \r\n2\r\n\r\n\r\n\r\n", "metis", 5, false, "2>4", {0}},
    {"\xef\xbb\xbf"
     "3\t1\r2\r1\r",
     "metis",
     3,
     false,
     "1>2",
     {0}},
    {"3 2 1\n2 7\n1 7 3 9\n2 9", "metis", 3, false, PATH, {0}},
    {"4 2 10\n5 2\n0 1 3\n5 2\n8\n", "metis", 4, false, PATH, {0}},
    {"3 2 111 2\n1 5 6 2 7\n1 5 6 1 7 3 9\n1 5 6 2 9\n", "metis", 3, false, PATH, {0}},
    {"3 2 100\n9 2\n9 1 3\n9 2\n", "metis", 3, false, PATH, {METIS}},
    {"3 3\n2 3\n1 3\n1 2\n", "metis", 3, false, "1>2|1>3|2>3", {METIS}},
    {"3 3\n2 3\n1 3\n1 2\n", "edgelist", 3, false, "1>2|1>3|2>3|3>3", {.format = "edgelist"}},
    {"2 0\n\n\n", "metis", 2, false, "", {METIS}},
    {"0 0\n", "metis", 0, false, "", {METIS}},

    {"c \"roads\nc\np sp 4 2\nc--\na 1 2 5\n\na 2 3 -1\n", "dimacs", 4, true, PATH, {0}},
    {"p sp 3 2\na 1 2 5\na 2 3 1\n", "dimacs", 3, false, PATH, {.directed = CHOICE_NO}},
    {"p max 3 2\nn 1 s\nn 3 t\na 1 2 5\na 2 3 1\n", "dimacs", 3, true, PATH, {0}},
    {"P Edge  3\t2\r\n E 1 2\r\ne  02 3", "dimacs", 3, false, PATH, {0}},
    {"p col 3 2\nn 1 7\ne 1 2\ne 2 3\n", "dimacs", 3, true, PATH, {.directed = CHOICE_YES}},
    {"p edge 2 2\ne 1 2\ne 2 1\n", "dimacs", 2, false, "1>2|2>1", {0}},
    {"p edge 2 1\ne 1 2\ne 2 1\n", "dimacs", 2, false, "1>2|2>1", {0}},
    {"p edge 2 0\n", "dimacs", 2, false, "", {0}},
    {"c d\np q\n", "edgelist", 4, false, "c>d|p>q", {0}},

    {"# nx\n1 2\n2 3 # last\n3\n9\n", "adjlist", 4, false, PATH, {ADJLIST}},
    {"a a \"b c\" 7\n\nz\n",
     "adjlist",
     4,
     true,
     "a>7|a>a|a>b c",
     {ADJLIST, .directed = CHOICE_YES}},
    {"1: 2\n2: 3\n4:\n", "adjlist", 4, false, PATH, {ADJLIST}},
    {"1,2,,\n2, 3,\n,,\n4,,\n", "adjlist", 4, false, PATH, {ADJLIST, .separator = ","}},
    {"a,b c\n", "adjlist", 2, false, "a,b>c", {ADJLIST, .separator = "whitespace"}},
    {"alone\n", "adjlist", 1, false, "", {ADJLIST}},
};

START_TEST(gives_the_vertices_and_the_edges)
{
    struct load load = {.options = readable[_i].options, .budget.limit = 1 << 20};
    ck_assert_msg(load_string(&load, readable[_i].text), "%s", load.err.message);
    ck_assert_str_eq(load.result.format, readable[_i].format);
    ck_assert_uint_eq(load.result.edges.vertices, readable[_i].vertices);
    ck_assert_int_eq(load.result.edges.directed, readable[_i].directed);
    expect_edges(&load, true, readable[_i].edges);
}
END_TEST

static const struct {
    struct bad_text bad;
    struct read_options options;
} refused[] = {
    {{"3 3\n2 3\n1 3\n1 2\n", 1, "format=metis"}, {0}},
    {{"4 4\n2 3 4\n1 3\n1 2 4 4\n1\n", 1, "format=metis"}, {0}},
    {{"3 2 2\n", 1, "FMT"}, {METIS}},
    {{"3\n", 1, "VERTICES EDGES"}, {METIS}},
    {{"% nothing\n", 0, "empty"}, {METIS}},
    {{"2000000000 1\n2\n1\n", 1, "2000000000 vertices, but the file has 2"}, {0}},
    {{"3 3\n2\n1 3\n2\n", 1, "3 edges, but the file has 2"}, {METIS}},
    {{"2 1\n2\n1\n\n1\n", 5, "follows the last"}, {METIS}},
    {{"2 1\n1\n0\n", 2, "itself"}, {METIS}},
    {{"2 1\n2\n0\n", 3, "counts from 1"}, {METIS}},
    {{"2 1\n18446744073709551618\n1\n", 2, "'18446744073709551618'"}, {METIS}},
    {{"2 1\n2.0\n1\n", 2, "'2.0'"}, {METIS}},
    {{"4 2\n2\n1 3\n4\n\n", 0, "vertex 3 are not"}, {METIS}},
    {{"4 2\n2\n1 3\n4\n\n", 0, "vertex 3 are not"}, {METIS, .directed = CHOICE_YES}},
    {{"2 1 1\n2 5\n1\n", 3, "a weight after each"}, {METIS}},
    {{"2 1 10\n5 2\n\n", 3, "before the neighbours"}, {METIS}},
    {{"2 1\n2\n1\n", 1, "no edge weights"}, {.weighted = true}},
    {{"2 1 1\n2 5\n1 6\n", 0, "different weight"}, {METIS, .weighted = true}},
    {{"2 1 1\n2 -5\n1 -5\n", 2, "negative"}, {METIS, .weighted = true}},

    {{"c only\n", 2, "ends before"}, {.format = "dimacs"}},
    {{"p cnf 2 1\n1 -2 0\n", 1, "sp, max, edge or col"}, {0}},
    {{"My roads\np sp 2 1\na 1 2 5\n", 2, "only comments"}, {0}},
    {{"p sp 3 2\na 1 2 5\n", 1, "2 arcs, but the file has 1"}, {0}},
    {{"p sp 3 1\na 1 2 5\na 2 1 5\n", 1, "the file has 2"}, {0}},
    {{"p edge 3 1\ne 1 2\ne 2 3\n", 1, "the file has 2"}, {0}},
    {{"p edge 3 1\ne 0 2\n", 2, "counts from 1"}, {0}},
    {{"p edge 3 1\ne 1 4\n", 2, "'4'"}, {0}},
    {{"p edge 3 1\na 1 2\n", 2, "'e VERTEX"}, {0}},
    {{"p edge 3 1\ne 1\n", 2, "'e VERTEX"}, {0}},
    {{"p edge 3 1\ne 1 2\np edge 3 0\n", 3, "'e VERTEX"}, {0}},
    {{"p edge 3 1\ne 1 2\n", 2, "weight"}, {.weighted = true}},

    {{"0 1 2 3\n1 2 3\n2 3\n", 1, "format=adjlist"}, {0}},
    {{"# nothing\n", 0, "empty"}, {ADJLIST}},
    {{"1,2,3\n", 1, "separator"}, {ADJLIST}},
    {{"x\xc2\xa0y\n", 1, "no-break"}, {ADJLIST}},
    {{"1,2\n,3\n", 2, "no vertex"}, {ADJLIST, .separator = ","}},
    {{"a 1\nb {}\n", 2, "attributes"}, {ADJLIST}},
    {{"a \"\"\n", 1, "empty"}, {ADJLIST}},
    {{"a \"b\n", 1, "quote"}, {ADJLIST}},
    {{"a b\n", 1, "no weights"}, {ADJLIST, .weighted = true}},

    {{"% bip unweighted\n% 2 2 2\n1 1\n2 1\n", 1, "source_prefix"}, {0}},
    {{"1 2\n", 0, "not a NumPy"}, {.format = "npy"}},
};

START_TEST(names_the_cause)
{
    struct load load = {.options = refused[_i].options, .budget.limit = 1 << 20};
    const struct bad_text *bad = &refused[_i].bad;
    expect_refusal(&load, load_string(&load, bad->text), bad->line, bad->words);
}
END_TEST

START_TEST(edge_weights_count_once)
{
    static const char *const texts[] = {"3 2 11\n4 2 7\n4 3 .5 1 7\n4 2 .5\n",
                                        "p edge 3 2\ne 3 2 .5\ne 1 2 7\n"};
    struct load load = {
        .options = {.format = _i ? NULL : "metis", .weighted = true, .repeats = REPEATS_SUM}};
    ck_assert_msg(load_string(&load, texts[_i]), "%s", load.err.message);
    const struct property *weights = load.result.weights;
    ck_assert(weights->length == 2 && weights_of(weights)[0] == 7 && weights_of(weights)[1] == 0.5);
    load_free(&load);
}
END_TEST

static const struct {
    const char *name;
    struct read_options options;
} stray[] = {
    {"separator", {.separator = ","}},         {"header", {.header = CHOICE_NO}},
    {"columns", {.has_columns = true}},        {"source_prefix", {.prefixes = {"a"}}},
    {"target_prefix", {.prefixes = {0, "a"}}}, {"bad_rows", {.skips_bad_rows = true}},
    {"vertices", {.has_vertex_count = true}},
};

START_TEST(an_option_that_does_not_apply_is_refused_by_name)
{
    struct load load = {.options = stray[_i].options};
    ck_assert(!load_string(&load, "p edge 2 1\ne 1 2\n"));
    ck_assert_int_eq(load.err.kind, ERR_INVALID_PARAMS);
    ck_assert_ptr_eq(strstr(load.err.message, stray[_i].name), load.err.message);
}
END_TEST

enum { LEAVES = 200000 };

static void expect_star(struct load *load, const struct text *text, const char *format)
{
    ck_assert_msg(load_string(load, text->bytes), "%s", load->err.message);
    ck_assert_str_eq(load->result.format, format);
    ck_assert_uint_eq(load->result.edges.vertices, LEAVES + 1);
    ck_assert_uint_eq(load->result.edges.count, LEAVES);
    struct edge *edges = sorted_edges(&load->result.edges);
    for (uint32_t i = 0; i < LEAVES; i++)
        if (edges[i].source != 0 || edges[i].target != i + 1)
            ck_abort_msg("edge %u is wrong", i);
    free(edges);
    free(text->bytes);
    load_free(load);
}

START_TEST(a_hub_may_have_a_line_of_any_length)
{
    bool is_metis = _i / 2;
    struct text text = {0};
    if (is_metis)
        text_print(&text, "%d %d\n", LEAVES + 1, LEAVES);
    else
        text_print(&text, "1");
    for (int leaf = 2; leaf <= LEAVES + 1; leaf++)
        text_print(&text, " %d", leaf);
    ck_assert_uint_gt(text.length, READ_MAX_LINE_BYTES + (128 << 10));
    for (int leaf = 2; leaf <= LEAVES + 1; leaf++)
        text_print(&text, "\n%d", is_metis ? 1 : leaf);
    struct load load = {.options.format = is_metis ? NULL : "adjlist", .delivery = _i % 2};
    expect_star(&load, &text, is_metis ? "metis" : "adjlist");
}
END_TEST

START_TEST(a_large_dimacs_file_follows_long_comments)
{
    struct text text = {0};
    for (int i = 0; i < 5000; i++)
        text_print(&text, "c this is remark number %d\n", i);
    text_print(&text, "p sp %d %d\n", LEAVES + 1, LEAVES);
    for (int leaf = 2; leaf <= LEAVES + 1; leaf++)
        text_print(&text, "a 1 %d 3\n", leaf);
    expect_star(&(struct load){.delivery = _i}, &text, "dimacs");
}
END_TEST

/* Its first row and its range of ids would do for METIS, but its edges are listed once. */
START_TEST(a_long_edge_list_is_not_taken_for_metis)
{
    enum { ROWS = 20000 };
    struct text text = {0};
    text_print(&text, "%d %d\n", 2 * ROWS, 3 * ROWS);
    for (int i = 1; i < ROWS; i++)
        text_print(&text, "%d %d%s\n", i + 1, i + 2, i % 3 ? "" : " 1");
    struct load load = {0};
    ck_assert_msg(load_string(&load, text.bytes), "%s", load.err.message);
    ck_assert_uint_eq(load.result.edges.count, ROWS);
    load_free(&load);
    free(text.bytes);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, gives_the_vertices_and_the_edges, 0, COUNT(readable));
    tcase_add_loop_test(tests, names_the_cause, 0, COUNT(refused));
    tcase_add_loop_test(tests, edge_weights_count_once, 0, 2);
    tcase_add_loop_test(tests, an_option_that_does_not_apply_is_refused_by_name, 0, COUNT(stray));
    tcase_add_loop_test(tests, a_hub_may_have_a_line_of_any_length, 0, 4);
    tcase_add_loop_test(tests, a_large_dimacs_file_follows_long_comments, BY_FILE, BY_PIPE + 1);
    tcase_add_test(tests, a_long_edge_list_is_not_taken_for_metis);
}
