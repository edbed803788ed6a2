/* Weights of vertices, from files and inline. */
#include "io/read/values.h"
#include "runtime/parallel.h"
#include "tests/unit/read/load.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Its vertices are numbered 1, 2, New York, ash, elm, oak. */
static const char graph[] = "from,to\n1,2\nash,elm\noak,New York\n";

static bool read_shares(struct load *load, const struct descriptor *input, void *result)
{
    return read_distribution(input, load->result.ids, "start", &load->budget, &load->control,
                             result, &load->err);
}

static bool read_text(struct load *load, const char *text, struct read_distribution *result)
{
    ck_assert(load_string(load, graph));
    return deliver(load, text, strlen(text), read_shares, result);
}

static const struct {
    const char *text, *shares;
} readable[] = {
    {"vertex,score\noak,0.25\n\"ash\",7.5e-1\n", "3=0.75 5=0.25 "},
    {"2 1\n1 2\n2 1\nelm 0\n", "0=0.5 1=0.5 "},
    {"ash;0,5\nelm;1,5\n", "3=0.25 4=0.75 "},
    {"Nightly run\n\nrank,score,id\r\n1,3,elm\r\n2,1,2\r\n", "1=0.25 4=0.75 "},
    {"who,how much\nash,1\n", "3=1 "},
    {"1 1e308\n2 1e308\n", "0=0.5 1=0.5 "},
    {"New York\nash\n", "2=0.5 3=0.5 "},
    {"My two seeds\nvertex\nash,\nelm,\n", "3=0.5 4=0.5 "},
    {"chosen\n2\n", "1=1 "},
};

START_TEST(gives_the_shares)
{
    struct load load = {0};
    struct read_distribution result;
    ck_assert_msg(read_text(&load, readable[_i].text, &result), "%s", load.err.message);
    struct text text = {0};
    for (uint32_t i = 0; i < result.distribution.count; i++)
        text_print(&text, "%u=%g ", result.distribution.vertices[i],
                   result.distribution.probabilities[i]);
    ck_assert_pstr_eq(text.bytes, readable[_i].shares);
    free(text.bytes);
    read_distribution_free(&result);
    load_free(&load);
}
END_TEST

static const struct {
    const char *text;
    enum error_kind kind;
    const char *words;
} refused[] = {
    {"ash,1\nyew,1\n", ERR_NOT_FOUND, "start: line 2: the graph has no vertex 'yew'"},
    {"yew\nash\n", ERR_NOT_FOUND, "line 1: the graph has no vertex 'yew'"},
    {"id\nyew\n", ERR_NOT_FOUND, "line 2: the graph has no vertex 'yew'"},
    {"ash,-1\n", ERR_BAD_INPUT, "start: line 1: the weight '-1' is negative"},
    {"1 0.5\n2\n", ERR_BAD_INPUT, "line 2: the weight is missing"},
    {"id,weight\nash,\n", ERR_BAD_INPUT, "line 2: the weight is missing"},
    {"1,0,5\n", ERR_BAD_INPUT, "3 fields"},
    {"ash;1,234\n", ERR_BAD_INPUT, "decimals or thousands"},
    {"ash,0\n", ERR_BAD_INPUT, "start: no vertex has a weight above 0"},
    {"", ERR_BAD_INPUT, "above 0"},
};

START_TEST(names_the_cause)
{
    struct load load = {0};
    struct read_distribution result;
    ck_assert(!read_text(&load, refused[_i].text, &result));
    ck_assert_msg(load.err.kind == refused[_i].kind && strstr(load.err.message, refused[_i].words),
                  "%s", load.err.message);
    load_free(&load);
}
END_TEST

START_TEST(an_apostrophe_that_may_be_part_of_the_id_is_ambiguous)
{
    static const char text[] = "vertex,score\n'@ada,1\n";
    struct load load = {0};
    struct read_distribution result;
    ck_assert(load_string(&load, "@ada '@ada\n"));
    expect_refusal(&load, deliver(&load, text, strlen(text), read_shares, &result), 2, "ambiguous");
    load_free(&load);
}
END_TEST

enum { VERTICES = 5000, ROWS = 140000 };

static bool get_row(void *context, uint64_t index, struct id *id, double *weight, struct error *err)
{
    (void)context, (void)err;
    uint64_t seed = (index + 1) * UINT64_C(0x9e3779b97f4a7c15);
    *id = (struct id){.integer = (int64_t)random_below(&seed, VERTICES)};
    *weight = (double)(1 + random_below(&seed, 1000)) / 7;
    return true;
}

START_TEST(many_threads_agree_with_inline_rows_and_plain_sums)
{
    static double sums[VERTICES];
    double total = 0, weight;
    struct text text = {0};
    struct id id;
    for (uint64_t i = 0; i < ROWS && get_row(NULL, i, &id, &weight, NULL); i++) {
        text_print(&text, "%d,%.17g\n", (int)id.integer, weight);
        sums[id.integer] += weight;
        total += weight;
    }
    struct load load = {.result.ids = ids_range(0, VERTICES)};
    struct read_distribution filed, given;
    parallel_set_threads(4);
    ck_assert(deliver(&load, text.bytes, text.length, read_shares, &filed));
    parallel_set_threads(1);
    ck_assert(read_inline_distribution(get_row, NULL, ROWS, load.result.ids, "start", &load.budget,
                                       &load.control, &given, &load.err));
    ck_assert(filed.distribution.count == VERTICES && given.distribution.count == VERTICES);
    for (uint32_t v = 0; v < VERTICES; v++)
        if (filed.distribution.vertices[v] != v ||
            filed.distribution.probabilities[v] != given.distribution.probabilities[v] ||
            fabs(filed.distribution.probabilities[v] - sums[v] / total) > 1e-14)
            ck_abort_msg("vertex %u has the wrong share", v);
    read_distribution_free(&filed);
    read_distribution_free(&given);
    load_free(&load);
    free(text.bytes);
}
END_TEST

START_TEST(an_inline_row_is_named_by_its_index)
{
    struct load load = {.result.ids = ids_range(-1, 1), .budget.limit = 1 << 20};
    struct read_distribution result;
    ck_assert(!read_inline_distribution(get_row, NULL, 1, load.result.ids, "dangling", &load.budget,
                                        &load.control, &result, &load.err));
    ck_assert(load.err.kind == ERR_NOT_FOUND && strstr(load.err.message, "dangling[0]: "));
    load_free(&load);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, an_apostrophe_that_may_be_part_of_the_id_is_ambiguous);
    tcase_add_loop_test(tests, gives_the_shares, 0, COUNT(readable));
    tcase_add_loop_test(tests, names_the_cause, 0, COUNT(refused));
    tcase_add_test(tests, many_threads_agree_with_inline_rows_and_plain_sums);
    tcase_add_test(tests, an_inline_row_is_named_by_its_index);
}
