/* Labels that are given beside a graph, in a file or inline. */
#include "tests/unit/read/load.h"

#include <stdlib.h>
#include <string.h>

#define NAMES "b d\nd f\n", "b>d|d>f"
#define NUMBERS "2 4\n4 6\n", "2>4|4>6"
#define TVE "t 2 1\nv 0 A\nv 1 B\ne 0 1\n"
#define MATRIX "%%MatrixMarket matrix coordinate pattern general\n3 3 1\n1 2\n"

static bool label_with(struct load *load, const char *graph, const char *labels)
{
    ck_assert_msg(load_string(load, graph), "%s", load->err.message);
    return load_labels(load, labels, strlen(labels));
}

static const struct {
    const char *graph, *edges, *text, *labels;
} readable[] = {
    {NAMES, "b X\nf Y\n", "b=X|d=|f=Y"},
    {NAMES, "\xef\xbb\xbf# roles\r\nb; X\r\n;\r\n\"d\";\"a;\"\"b\"\"\r\nc\"\r\nf;\r\n",
     "b=X|d=a;\"b\"\r\nc|f="},
    {NAMES, "b\tNew York\nd\nf\tLee, A\n", "b=New York|d=|f=Lee, A"},
    {NAMES, "b,d\nd,b\nb,d\nb,\n", "b=d|d=b|f="},
    {NUMBERS, "2 7\n4 07\n6 10\n", "2=7|4=07|6=10"},
    {NUMBERS, "2,\n4,\n", "2=|4=|6="},
    {NUMBERS, "2,#f00\n4\n", "2=#f00|4=|6="},

    {NAMES, "\"id\",\"label\"\n\"b\",NA\n\"d\",\"NA\"\n", "b=|d=NA|f="},

    /* Isolated vertices take their places in the order of ids. */
    {NAMES, "g,X\na,X\nc,\n7,Y\nd,Y\n", "7=Y|a=X|b=|c=|d=Y|f=|g=X"},
    {NUMBERS, "3 X\n5 Y\n", "2=|3=X|4=|5=Y|6="},
    {NUMBERS, "-1 X\n9007199254740993 Y\nz X\n", "-1=X|2=|4=|6=|9007199254740993=Y|z=X"},
    {"from,to\n", "", "a,X\n", "a=X"},
    {MATRIX, "1>2", "3 X\n", "1=|2=|3=X"},
    {TVE, "0>1", "1 C\n", "0=|1=C"},
    {TVE, "0>1", "id,label\n", "0=|1="},

    /* Headers and titles. */
    {NAMES, "Node,Class\nb,X\nNode,Class\nd,Y\n", "b=X|d=Y|f="},
    {NAMES, "label,id\nX,b\n", "b=X|d=|f="},
    {NAMES, "# label id\nX b\n", "b=X|d=|f="},
    {NAMES, ",Id,Name,Type,Label\n0,b,Bo,T,X\n", "b=X|d=|f="},
    {NAMES, "person,role\nb,X\n", "b=X|d=|f="},
    {NAMES, "who,team\nb,1\nd,2\n", "b=1|d=2|f="},
    {NAMES, "Staff list\nMay,,\n\nid,age,label\nb,30,X\n", "b=X|d=|f="},
    {NUMBERS, "My labels\nid label\n2 X\n4 Y\n", "2=X|4=Y|6="},
    {NUMBERS, "Node ID Label\n2 X\n4 Y\n", "2=X|4=Y|6="},
    {NUMBERS, "Staff list\t\n2\tX\n4\tY\n", "2=X|4=Y|6="},

    /* First rows that are data. */
    {"a,#b\n", "a>#b", "#b,Y\n# a remark\na,X\n", "#b=Y|a=X"},
    {NAMES, "b,X\nd,1\nf,2\n", "b=X|d=1|f=2"},
    {NUMBERS, "z,X\n2,X\n4,Y\n", "2=X|4=Y|6=|z=X"},
    {"user page\n", "user>page", "user,group\npage,X\n", "page=X|user=group"},
};

START_TEST(gives_the_labels_and_keeps_the_edges)
{
    struct load load = {0};
    expect_labels(&load, label_with(&load, readable[_i].graph, readable[_i].text),
                  readable[_i].labels);
    expect_edges(&load, true, readable[_i].edges);
}
END_TEST

START_TEST(escaped_ids_and_labels_lose_their_apostrophe)
{
    static const char text[] = "vertex,label\n'@a,'=x\nb,'y\n";
    struct load load = {0};
    ck_assert(load_string(&load, "@a b\n"));
    load.result.label_options.escaped = true;
    expect_labels(&load, load_labels(&load, text, strlen(text)), "@a==x|b='y");
    load_free(&load);
}
END_TEST

#define PATH "a b\nc d\ne f\ng h\n"

static const struct {
    const char *graph, *text;
    uint64_t line;
    const char *words;
} refused[] = {
    {PATH, "", 0, "empty"},
    {PATH, "a,\"x\ny\"\n\nb,Y\na,Z\n", 5, "vertex 'a' is given the label 'Z'"},
    {MATRIX, "1 X\n0 X\n", 2, "'0' is not among the 3 vertices"},
    {TVE, "0,X\n2,\n", 2, "'2' is not among the 2 vertices"},
    {PATH, "a X\nb New York\n", 2, "should have 2"},
    {PATH, "a,X,1\nb,Y,2\n", 1, "label_columns"},
    {PATH, "a,X\nb,Y\nc Z\n", 3, "too few fields"},
    {PATH, "a X\nb Y\nd Y\ne Y\nf Y\nc,Z\n", 6, "too few fields"},
    {"2 4\n", "My labels\nwho team\n2 X\n", 1, "above a header"},
    {PATH, "a X\nb Y\nd Y\nc, Z\n", 4, "wrong place"},
    {PATH, "id age label\na 1 X\nb Y\n", 3, "too few fields"},
    {"2 4\n", ",7\n2,Y\n4,Y\n", 1, "is empty"},
    {PATH, "a,X\n,Y\n", 2, "is empty"},
    {PATH, "a,X\nb,Zo\xeb\n", 2, "not UTF-8"},
    {PATH, "a,X\nb,\"Y\nc,Z\n", 2, "not closed"},
    {PATH, "a,X;Y\nb,X;Z\n", 0, "a header of id and label"},
    {PATH, "0\n1\n0\n", 1, "only one column"},
    {PATH, "id,age,city\na,1,X\n", 1, "give label_columns"},
    {PATH, "label,protein\nX,a\n", 1, "give label_columns"},
    {PATH, "a,X\nid,label\nb,Y\n", 1, "above a header"},
    {PATH, "who,team\na,X\nb,X\nc,X\nd,X\ne,X\nf,X\ng,X\nh,X\n", 1, "or a header"},
    {"2 100000\n", "2,X\n1e+05,Y\n", 2, "scientific notation"},
    {"2 4\n", "#DIV/0!,X\n4,Y\n", 1, "spreadsheet's error"},
    {PATH, "a,X\n#b,Y\n", 2, "could be a comment"},
};

START_TEST(names_the_cause)
{
    struct load load = {0};
    expect_refusal(&load, label_with(&load, refused[_i].graph, refused[_i].text), refused[_i].line,
                   refused[_i].words);
    load_free(&load);
}
END_TEST

START_TEST(many_rows_that_miss_the_graph_are_refused)
{
    struct text graph = path_text(20), text = {0};
    for (int i = 0; i < 20; i++)
        text_print(&text, "%d.0,X\n", i);
    struct load load = {0};
    expect_refusal(&load, label_with(&load, graph.bytes, text.bytes), 1, "none of the 20 rows");
    load_free(&load);
    free(graph.bytes);
    free(text.bytes);
}
END_TEST

/* Nearly every line end is inside quotes, so some row straddles each refill of the buffer. */
START_TEST(a_long_file_keeps_its_rows_and_its_line_numbers)
{
    enum { ROWS = 20000, STRIDE = 7919 };
    struct text graph = path_text(ROWS / 2), text = {0}, expected = {0};
    for (int i = 0; i < ROWS; i++) {
        int id = i * STRIDE % ROWS;
        text_print(&text, "%d,\"a\nb\nc%d\"\r\n", id, id % 13);
        text_print(&expected, "%s%d=a\nb\nc%d", i ? "|" : "", i, i % 13);
    }
    struct load load = {0};
    expect_labels(&load, label_with(&load, graph.bytes, text.bytes), expected.bytes);
    text_print(&text, "5,other\n");
    expect_refusal(&load, load_labels(&load, text.bytes, text.length), 3 * ROWS + 1, "'other'");
    load_free(&load);
    free(graph.bytes);
    free(text.bytes);
    free(expected.bytes);
}
END_TEST

START_TEST(any_budget_gives_the_labels_or_is_given_back)
{
    struct text text = {0};
    for (int i = 0; i < 3000; i++)
        text_print(&text, "%s%d,label%d\n", i % 2 ? "name" : "", i, i % 1000);
    bool ok = false;
    for (uint64_t room = 0; !ok; room += 8000) {
        struct load load = {0};
        ck_assert(load_string(&load, "0 2\n"));
        load.budget.limit = budget_used(&load.budget) + room;
        ok = load_labels(&load, text.bytes, text.length);
        ck_assert(ok ? load.result.labels->labels.count == 1000
                     : load.err.kind == ERR_OUT_OF_MEMORY);
        load_free(&load);
    }
    free(text.bytes);
}
END_TEST

static bool get_pair(void *context, uint64_t index, struct id pair[2], struct error *err)
{
    (void)err;
    memcpy(pair, (const struct id *)context + 2 * index, 2 * sizeof *pair);
    return true;
}

static bool label_inline(struct load *load, struct id *pairs, uint64_t count)
{
    return read_inline_labels(get_pair, pairs, count, &load->control, &load->result, &load->err);
}

START_TEST(inline_labels_follow_the_same_rules)
{
    struct id pairs[] = {{"2", 1, 0}, {.integer = -7}, {.integer = 2}, {"-7", 2, 0},
                         {"x", 1, 0}, {"", 0, 0},      {.integer = 2}, {"B", 1, 0}};
    struct load load = {0};
    ck_assert(load_string(&load, "2 4\n"));
    expect_labels(&load, label_inline(&load, pairs, 3), "2=-7|4=|x=");
    expect_refusal(&load, label_inline(&load, pairs, 4), 0, "labels[3]: vertex '2'");
    expect_labels(&load, label_inline(&load, pairs, 0), "2=|4=|x=");
    ck_assert_ptr_null(load.result.labels);
    control_stop(&load.control, ERR_CANCELLED);
    ck_assert(!label_inline(&load, pairs, 1));
    ck_assert_int_eq(load.err.kind, ERR_CANCELLED);
    load_free(&load);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, escaped_ids_and_labels_lose_their_apostrophe);
    tcase_add_loop_test(tests, gives_the_labels_and_keeps_the_edges, 0, COUNT(readable));
    tcase_add_loop_test(tests, names_the_cause, 0, COUNT(refused));
    tcase_add_test(tests, many_rows_that_miss_the_graph_are_refused);
    tcase_add_test(tests, a_long_file_keeps_its_rows_and_its_line_numbers);
    tcase_add_test(tests, any_budget_gives_the_labels_or_is_given_back);
    tcase_add_test(tests, inline_labels_follow_the_same_rules);
}
