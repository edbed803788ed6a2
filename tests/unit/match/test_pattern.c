/* Patterns from text and from loaded graphs. */
#include "graph/labels.h"
#include "query/mask.h"
#include "query/pattern.h"
#include "runtime/utf8.h"
#include "tests/unit/suite.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Frees the pattern. The form is "a b:Label | 0-1 1>0", with arcs and edges by vertex number. */
static void assert_pattern(struct named_pattern *pattern, const char *expected)
{
    const struct pattern *shape = &pattern->shape;
    char *text;
    size_t length;
    FILE *out = open_memstream(&text, &length);
    for (int vertex = 0; vertex < shape->vertices; vertex++) {
        const char *label = pattern->labels[vertex];
        fprintf(out, "%s%s%s ", pattern->names[vertex], label ? ":" : "", label ? label : "");
        ck_assert(shape->labels[vertex] == NO_LABEL && shape->pins[vertex] == NO_PIN);
    }
    fputc('|', out);
    for (int u = 0; u < shape->vertices; u++) {
        for (uint64_t rest = shape->joined[u]; rest;) {
            int v = mask_take(&rest);
            ck_assert(mask_has(shape->joined[v], u));
            if (mask_has(shape->arcs[u], v))
                fprintf(out, " %d>%d", u, v);
            else if (u <= v && !mask_has(shape->arcs[v], u))
                fprintf(out, " %d-%d", u, v);
        }
    }
    fclose(out);
    ck_assert_str_eq(text, expected);
    free(text);
    pattern_free(pattern);
}

static struct error refusal(const char *text, enum error_kind kind)
{
    static const struct named_pattern zeroed;
    struct named_pattern pattern;
    struct error err = {0};
    ck_assert_msg(!pattern_parse(&pattern, text, &err), "%.99s was accepted", text);
    ck_assert_msg(err.kind == kind, "%s", err.message);
    ck_assert(pattern.shape.vertices == 0);
    ck_assert_mem_eq(pattern.names, zeroed.names, sizeof zeroed.names);
    ck_assert_uint_lt(strlen(err.message), sizeof err.message - 1);
    return err;
}

static const char *const accepted[][2] = {
    {"triangle", "a b c | 0-1 0-2 1-2"},
    {" \tCLIQUE3\r\n", "a b c | 0-1 0-2 1-2"},
    {"Cycle4", "a b c d | 0-1 0-3 1-2 2-3"},
    {"path3", "a b c | 0-1 1-2"},
    {"star4", "a b c d | 0-1 0-2 0-3"},
    {"book4", "a b c d | 0-1 0-2 0-3 1-2 1-3"},
    {"wheel5", "a b c d e | 0-1 0-2 0-3 0-4 1-2 1-4 2-3 3-4"},
    {"house", "a b c d e | 0-1 0-3 0-4 1-2 1-4 2-3"},
    {"clique1", "a |"},
    {"a", "a |"},
    {"v1", "v1 |"},
    {"1234", "1234 |"},
    {"a:X", "a:X |"},
    {"house:X", "house:X |"},
    {"'triangle'", "triangle |"},
    {"a-b-c-a", "a b c | 0-1 0-2 1-2"},
    {"z->y<-x<->w", "z y x w | 0>1 2>1 2>3 3>2"},
    {"a-b, a->b, b-a", "a b | 0>1"},
    {"a->b; b->a;", "a b | 0>1 1>0"},
    {"\n a : X - b ,\r\n\n c\rb:Y ->\n a:X\n", "a:X b:Y c | 1>0"},
    {"house-path, path-cycle4", "house path cycle4 | 0-1 1-2"},
    {"7-007-7.0-_", "7 007 7.0 _ | 0-1 1-2 2-3"},
    {"A-a", "A a | 0-1"},
    {"é-東京:都市-😀", "é 東京:都市 😀 | 0-1 1-2"},
    {"\"a-b, c\"-'it''s':\"\"\"x'\", 'a-b, c'-\"d\"-d2, d", "a-b, c it's:\"x' d d2 | 0-1 0-2 2-3"},
};

START_TEST(good_text_is_read)
{
    struct named_pattern pattern;
    struct error err = {0};
    bool parsed = pattern_parse(&pattern, accepted[_i][0], &err);
    ck_assert_msg(parsed, "%s", err.message);
    assert_pattern(&pattern, accepted[_i][1]);
}
END_TEST

static const char *const refused[][2] = {
    {"", "empty"},
    {" \n ", "empty"},
    {",", "column 1 (at ','): expected a vertex"},
    {"a-b, b-", "pattern 'a-b, b-', column 8 (at the end): expected a vertex"},
    {"a-b,, c", "column 5 (at ', c'): expected a vertex"},
    {"a--b", "column 3 (at '-b'): expected a vertex"},
    {"a- >b", "column 4"},
    {"a<b", "column 2 (at '<b'): expected -, ->, <-, <->"},
    {"a b", "column 3"},
    {"(a)-(b)", "column 1"},
    {"a:", "column 3 (at the end): expected a label"},
    {"a:X:Y", "column 4"},
    {"a-b-b", "column 5 (at 'b'): a vertex cannot be joined to itself"},
    {"a:X-b, a:Y", "column 10 (at 'Y'): this vertex already has the label 'X'"},
    {"a-'b", "column 3 (at ''b'): this quote is never closed"},
    {"a-\"\"", "a vertex cannot be empty"},
    {"é-ü-?", "column 5"},
    {"a-b\r\nb-c\nc=d\nd-e", "pattern 'c=d', line 3, column 2"},
    {"a-\xff", "column 3 (at '\\xff'): this is not UTF-8"},
    {"a–b, b–c", "column 2"},
    {"a→b, b→c", "column 2"},
    {"cliqe4", "'cliqe4', column 1 (at 'cliqe4'): no shape has this name"},
    {"triangles;", "no shape has this name"},
    {"house5", "no shape has this name"},
    {"K4", "no shape has this name"},
    {"clique", "column 7 (at the end): expected the number of vertices"},
    {"cycle2", "column 6 (at '2'): the smallest cycle is cycle3"},
    {"path0", "the smallest path is path1"},
    {"4-cycle", "write the size after the name"},
    {"clique-4", "write the size after the name"},
    {"triangle, a-d", "must be the whole pattern"},
};

START_TEST(a_mistake_is_shown_with_its_place)
{
    struct error err = refusal(refused[_i][0], ERR_INVALID_PARAMS);
    ck_assert_msg(strstr(err.message, refused[_i][1]), "%s", err.message);
}
END_TEST

START_TEST(a_mistake_far_into_long_text_is_still_shown)
{
    char label[301] = {0}, text[1000];
    memset(label, '\1', sizeof label - 1);
    snprintf(text, sizeof text, "b\na:'%s', a:'%sx'", label, label);
    ck_assert_ptr_nonnull(strstr(refusal(text, ERR_INVALID_PARAMS).message, "line 2, column 309"));
    memset(label, 'x', sizeof label - 1);
    snprintf(text, sizeof text, "%s-b-?-c", label);
    ck_assert_ptr_nonnull(strstr(refusal(text, ERR_INVALID_PARAMS).message, "xx-b-?-c', column"));
}
END_TEST

START_TEST(sizes_are_limited)
{
    struct named_pattern pattern;
    struct error err;
    ck_assert(pattern_parse(&pattern, "path64", &err));
    ck_assert_str_eq(pattern.names[25], "z");
    ck_assert_str_eq(pattern.names[26], "aa");
    ck_assert_str_eq(pattern.names[63], "bl");
    pattern_free(&pattern);
    refusal("path65", ERR_TOO_LARGE);
    refusal("clique18446744073709551620", ERR_TOO_LARGE);

    static char text[MAX_PATTERN_TEXT_BYTES + 2] = "0";
    for (int vertex = 1; vertex < MAX_PATTERN_VERTICES; vertex++)
        sprintf(text + strlen(text), "-%d", vertex);
    size_t length = strlen(text);
    memset(text + length, ' ', MAX_PATTERN_TEXT_BYTES - length);
    ck_assert(pattern_parse(&pattern, text, &err));
    pattern_free(&pattern);
    text[MAX_PATTERN_TEXT_BYTES] = ' ';
    refusal(text, ERR_TOO_LARGE);
    strcpy(text + length, "-64");
    refusal(text, ERR_TOO_LARGE);
}
END_TEST

START_TEST(any_text_is_a_pattern_or_a_readable_error)
{
    static const char *const pieces[] = {"a", "b", "4", "é", "cycle", "-", "-",  "->",   "<",
                                         ":", ",", " ", "'", "\"",    ";", "\n", "\xe2", "\r"};
    uint64_t random = 1;
    for (int round = 0; round < 20000; round++) {
        char text[100] = "", *end = text;
        for (uint64_t left = random_below(&random, 9); left; left--)
            end = stpcpy(end, pieces[random_below(&random, sizeof pieces / sizeof *pieces)]);
        char *exact = strdup(text); /* So that the sanitizer sees a read past the end. */
        struct named_pattern pattern;
        struct error err;
        bool sound = pattern_parse(&pattern, exact, &err)
                         ? pattern.shape.vertices > 0 && utf8_valid(text, strlen(text))
                         : err.kind == ERR_TOO_LARGE || strstr(err.message, "): ");
        if (!sound)
            ck_abort_msg("%s", text);
        pattern_free(&pattern);
        free(exact);
    }
}
END_TEST

START_TEST(a_loaded_graph_is_a_pattern)
{
    struct edge first[] = {{0, 1}, {1, 1}}, second[] = {{0, 1}, {2, 1}, {1, 2}};
    struct edge_block blocks[] = {{first, 2}, {second, 3}};
    struct edge_list edges = {.blocks = blocks, .block_count = 2, .count = 5, .vertices = 4};
    struct labels labels = {2, (uint32_t[]){1, NO_LABEL, 0, 1}, (uint32_t[]){1, 2},
                            (const char *[]){"X", "Y"}};
    struct ids *ids = ids_range(-1, 4);
    struct named_pattern pattern;
    struct error err;
    ck_assert(pattern_from_edges(&pattern, &edges, ids, NULL, &err));
    assert_pattern(&pattern, "-1 0 1 2 | 0-1 1-2");
    edges.directed = true;
    ck_assert(pattern_from_edges(&pattern, &edges, ids, &labels, &err));
    assert_pattern(&pattern, "-1:Y 0 1:X 2:Y | 0>1 1>2 2>1");

    edges.vertices = 180;
    ck_assert(!pattern_from_edges(&pattern, &edges, ids, NULL, &err) && err.kind == ERR_TOO_LARGE);
    ck_assert(strstr(err.message, "180") && strstr(err.message, "64"));
    ck_assert(!pattern_check_size(0, &err) && err.kind == ERR_INVALID_PARAMS);
    ck_assert(pattern_check_size(MAX_PATTERN_VERTICES, &err));
    ids_free(ids);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, good_text_is_read, 0, sizeof accepted / sizeof *accepted);
    tcase_add_loop_test(tests, a_mistake_is_shown_with_its_place, 0,
                        sizeof refused / sizeof *refused);
    tcase_add_test(tests, a_mistake_far_into_long_text_is_still_shown);
    tcase_add_test(tests, sizes_are_limited);
    tcase_add_test(tests, any_text_is_a_pattern_or_a_readable_error);
    tcase_add_test(tests, a_loaded_graph_is_a_pattern);
}
