/* With bad_rows=skip, a spoilt table gives the graph of its good rows. */
#include "runtime/parallel.h"
#include "tests/unit/read/load.h"

#include <stdlib.h>
#include <string.h>

enum { SMALL_CASES = 400, LARGE_CASES = 4, VERTICES = 300 };

struct style {
    char separator;
    bool has_header, has_names, weighted;
    const char *line_end;
};

struct tables {
    struct text clean, spoilt;
    uint64_t lines, bad_count, bad_lines[SKIPPED_ROWS_KEPT];
};

/* '_' stands for the separator. */
static void add_row(struct text *text, const struct style *style, const char *row)
{
    for (; *row; row++)
        text_add(text, *row == '_' ? &style->separator : row, 1);
    text_print(text, "%s", style->line_end);
}

static void add_bad_row(struct tables *tables, const struct style *style, uint64_t *random)
{
    static const char *const rows[] = {"7",      "x_Zo\xeb_1", "\"x\"y_z_1", "-_-_1", "x_y_z_w_v",
                                       "1_2_-3", "1_2_n/a",    "1_2",        "_8_1",  "8__1"};
    enum { FIRST_WEIGHT = 5, FIRST_EMPTY = 8 };
    uint64_t kind;
    do
        kind = random_below(random, style->separator == ' ' ? FIRST_EMPTY : COUNT(rows));
    while (!style->weighted && kind >= FIRST_WEIGHT && kind < FIRST_EMPTY);
    add_row(&tables->spoilt, style, rows[kind]);
    if (tables->bad_count < SKIPPED_ROWS_KEPT)
        tables->bad_lines[tables->bad_count] = tables->lines + 1;
    tables->bad_count++;
    tables->lines++;
}

static void add_good_row(struct tables *tables, const struct style *style, const char *row)
{
    add_row(&tables->clean, style, row);
    add_row(&tables->spoilt, style, row);
    tables->lines++;
}

/* Up to one row in three is bad, but none of the first `clean_start`. */
static struct tables write_tables(const struct style *style, size_t rows, size_t clean_start,
                                  uint64_t *random)
{
    struct tables tables = {0};
    if (style->has_header)
        add_good_row(&tables, style, style->weighted ? "from_to_weight" : "from_to");
    for (size_t i = 0; i < rows; i++) {
        if (i >= clean_start && i % 2 && random_below(random, 2))
            add_bad_row(&tables, style, random);
        struct text row = {0};
        const char *stem = style->has_names ? "n" : "";
        text_print(&row, "%s%d_", stem, (int)random_below(random, VERTICES));
        text_print(&row, "%s%d", stem, (int)random_below(random, VERTICES));
        if (style->weighted)
            text_print(&row, "_%d.5", (int)random_below(random, 9));
        add_good_row(&tables, style, row.bytes);
        free(row.bytes);
    }
    return tables;
}

static void expect_same_graph(const struct read_result *a, const struct read_result *b)
{
    ck_assert(a->header == b->header && a->separator[0] == b->separator[0]);
    ck_assert_uint_eq(a->edges.vertices, b->edges.vertices);
    ck_assert_uint_eq(a->edges.count, b->edges.count);
    struct edge *edges[2] = {sorted_edges(&a->edges), sorted_edges(&b->edges)};
    ck_assert(memcmp(edges[0], edges[1], a->edges.count * sizeof(struct edge)) == 0);
    free(edges[0]);
    free(edges[1]);
    if (a->weights) {
        ck_assert_uint_eq(a->weights->length, b->weights->length);
        ck_assert_mem_eq(weights_of(a->weights), weights_of(b->weights),
                         a->weights->length * sizeof(double));
    }
}

static void check_case(int seed, size_t rows, size_t clean_start)
{
    static const char *const line_ends[] = {"\n", "\r\n", "\r"};
    uint64_t random = 500 + (uint64_t)seed;
    struct style style = {.separator = ",;\t| "[seed % 5], .line_end = line_ends[seed % 3]};
    style.has_header = random_below(&random, 2);
    style.has_names = random_below(&random, 2);
    style.weighted = random_below(&random, 2);
    struct tables tables = write_tables(&style, rows, clean_start, &random);

    parallel_set_threads(1 + seed % 4);
    struct load clean = {.options.weighted = style.weighted};
    struct load spoilt = {.options = {.weighted = style.weighted, .skips_bad_rows = true},
                          .delivery = seed % 2 ? BY_PIPE : BY_FILE};
    ck_assert_msg(load_string(&clean, tables.clean.bytes), "%s", clean.err.message);
    ck_assert_msg(load_string(&spoilt, tables.spoilt.bytes), "%s", spoilt.err.message);
    expect_same_graph(&clean.result, &spoilt.result);
    const struct skipped_rows *skipped = &spoilt.result.skipped;
    ck_assert_uint_eq(skipped->count, tables.bad_count);
    for (size_t i = 0; i < skipped_rows_kept(skipped); i++)
        ck_assert_uint_eq(skipped->first[i].line, tables.bad_lines[i]);
    load_free(&clean);
    load_free(&spoilt);
    free(tables.clean.bytes);
    free(tables.spoilt.bytes);
}

START_TEST(small_tables_lose_only_their_bad_rows)
{
    for (int seed = _i; seed < SMALL_CASES; seed += 10)
        check_case(seed, 4 + (size_t)seed % 40, 0);
}
END_TEST

/* The first bad rows come where threads have started. */
START_TEST(large_tables_lose_only_their_bad_rows)
{
    check_case(_i, 110000, 80000);
}
END_TEST

static const struct {
    const char *text, *edges;
    uint64_t skipped;
    bool weighted;
} skippable[] = {
    {"a,b\nb,c,x\nc,a,y\nd,a,z\n", "a>b|b>c|c>a|d>a", 0, false},
    {",5\n1,2\n2,3\n", "1>2|2>3", 1, false},
    {"a,b,1,2\nb,c,1\nc,a,1\n", "b>c|c>a", 1, true},
    {"who,whom,n\na,b,1\nc,d,x,y\nb,c,1\n", "a>b|b>c", 1, false},
    {"1\t2\t5\n1\t\t5\n7\t8\t9\t\"x\"y\n2\t3\t5\n", "1>2|2>3", 2, false},
    {"a\tb\nb c\nc\ta\n", "a>b|b>c|c>a", 0, false},
    {"a b\n\"c d\nb c\n", "a>b|b>c", 1, false},
    {"a,b\nb,c\nc,\"d", "a>b|b>c", 1, false},
    {"from,to,note\n,b,\"one\ntwo\"\nb,c,\n", "b>c", 1, false},
    {"a b 1.234\nb c -0,5\nc a 2\n", "a>b|c>a", 1, true},
};

START_TEST(gives_the_good_rows)
{
    struct load load = {.options = {.skips_bad_rows = true, .weighted = skippable[_i].weighted}};
    bool ok = load_string(&load, skippable[_i].text);
    ck_assert_msg(ok, "%s", load.err.message);
    ck_assert_uint_eq(load.result.skipped.count, skippable[_i].skipped);
    expect_edges(&load, ok, skippable[_i].edges);
}
END_TEST

static const struct bad_text hopeless[] = {
    {"a,b\nb,c\nc,\"d\ne,f\n", 3, "takes in later lines"},
    {"a,b\nb,c\nc,\"d\ne,f\n\"g\",h\n", 3, "takes in later lines"},
    {"a,b\nb,c\n\"d,e\nf,g\"\nc,a\n", 3, "takes in later lines"},
    {"from,to\n,a\nb,\n", 2, "no good row"},
};

START_TEST(fails_where_skipping_would_hide_the_loss)
{
    struct load load = {.options.skips_bad_rows = true};
    expect_refusal(&load, load_string(&load, hopeless[_i].text), hopeless[_i].line,
                   hopeless[_i].words);
    load.options = (struct read_options){.could_skip_bad_rows = true};
    ck_assert(!load_string(&load, hopeless[_i].text));
    ck_assert_int_eq(!strstr(load.err.message, "bad_rows"), hopeless[_i].line == 3);
}
END_TEST

START_TEST(bad_rows_take_no_memory)
{
    enum { ROWS = 100000 };
    struct text text = path_text(3);
    for (int i = 0; i < ROWS; i++)
        text_print(&text, "x\n");
    struct load load = {.options.skips_bad_rows = true, .budget.limit = 1 << 20};
    ck_assert_msg(load_string(&load, text.bytes), "%s", load.err.message);
    ck_assert_uint_eq(load.result.skipped.count, ROWS);
    ck_assert(strstr(load.result.warnings[WARNING_MOST_SKIPPED], "100000 of the 100003 rows"));
    expect_edges(&load, true, "0>1|1>2|2>3");
    free(text.bytes);
}
END_TEST

START_TEST(want_of_memory_is_never_skipped)
{
    struct text text = {0};
    for (int i = 0; i < 8000; i++)
        text_print(&text, "%d name%d\nalone\n", i, i);
    struct load load = {.options.skips_bad_rows = true, .budget.limit = 1000};
    for (; !load_string(&load, text.bytes); load.budget.limit += 20000)
        ck_assert_int_eq(load.err.kind, ERR_OUT_OF_MEMORY);
    ck_assert(load.result.edges.count == 8000 && load.result.skipped.count == 8000);
    load_free(&load);
    free(text.bytes);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, small_tables_lose_only_their_bad_rows, 0, 10);
    tcase_add_loop_test(tests, large_tables_lose_only_their_bad_rows, 0, LARGE_CASES);
    tcase_add_loop_test(tests, gives_the_good_rows, 0, COUNT(skippable));
    tcase_add_loop_test(tests, fails_where_skipping_would_hide_the_loss, 0, COUNT(hopeless));
    tcase_add_test(tests, bad_rows_take_no_memory);
    tcase_add_test(tests, want_of_memory_is_never_skipped);
}
