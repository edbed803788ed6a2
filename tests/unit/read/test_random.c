/* A graph is made first, with its ids already in order, and then written out in a random style.
 * So the right answer is known without parsing or sorting any id. */
#include "runtime/parallel.h"
#include "tests/unit/read/load.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum id_style { GAPLESS, GAPS, FAR_APART, WIDE, NAMES, MIXED, ID_STYLES };
enum { ID_BYTES = 48, SMALL_CASES = 12 * ID_STYLES, LARGE_CASES = 2 * ID_STYLES };

struct known_graph {
    uint64_t random;
    char (*ids)[ID_BYTES];
    uint32_t vertices, integers;
    struct edge *edges;
    size_t count;
};

static void make_ids(struct known_graph *graph, enum id_style style)
{
    uint32_t count = graph->vertices;
    graph->ids = calloc(count, ID_BYTES);
    graph->integers = style == NAMES ? 0 : style == MIXED ? count - count / 4 : count;
    int64_t value = style == WIDE ? INT64_MIN : style == MIXED ? -(int64_t)count / 2 : 0;
    uint64_t gap = style == GAPLESS     ? 1
                   : style == FAR_APART ? UINT32_MAX / count
                   : style == WIDE      ? UINT64_MAX / count / 2
                                        : 4;
    for (uint32_t i = 0; i < graph->integers; i++) {
        value += 1 + (int64_t)(random_next(&graph->random) % gap);
        value += style == MIXED && i == count / 2 ? INT32_MAX : 0;
        sprintf(graph->ids[i], "%" PRId64, value);
    }
    static const char *const stems[] = {"0", "A", "a long \"stem\", shared;\n", "\xc3\xa9"};
    for (uint32_t i = graph->integers, names = count - graph->integers; i < count; i++)
        sprintf(graph->ids[i], "%s%07u", stems[(i - graph->integers) * 4 / names], i);
}

static struct known_graph make_graph(int seed, uint32_t vertices, size_t count)
{
    struct known_graph graph = {
        .random = 1000 + (uint64_t)seed, .vertices = vertices, .count = count};
    make_ids(&graph, seed % ID_STYLES);
    graph.edges = calloc(count, sizeof *graph.edges);
    for (size_t i = 0; i < count; i++) {
        graph.edges[i].source =
            i < vertices ? vertices - 1 - i : random_below(&graph.random, vertices);
        graph.edges[i].target = random_below(&graph.random, vertices);
    }
    return graph;
}

static void write_id(struct text *text, const char *id, uint64_t *random)
{
    bool quoted = strchr(id, '"') || random_below(random, 40) == 0;
    bool padded = random_below(random, 40) == 0;
    text_add(text, " ", padded);
    text_add(text, "\"", quoted);
    for (; *id; id++)
        text_add(text, *id == '"' ? "\"\"" : id, *id == '"' ? 2 : 1);
    text_add(text, "\"", quoted);
    text_add(text, " ", padded);
}

static struct text write_graph(struct known_graph *graph)
{
    static const char *const line_ends[] = {"\n", "\r\n", "\r"};
    uint64_t *random = &graph->random;
    bool spans_lines = graph->integers < graph->vertices;
    char separator = ",;\t| "[random_below(random, spans_lines ? 4 : 5)];
    const char *line_end = line_ends[random_below(random, 3)];
    bool has_notes = random_below(random, 2);

    struct text text = {0};
    text_print(&text, "source%ctarget%c%s%s", separator, separator, has_notes ? "note" : "",
               line_end);
    for (size_t i = 0; i < graph->count; i++) {
        if (random_below(random, 50) == 0)
            text_print(&text, "%s%s", i % 2 ? "# an odd \" quote" : " ", line_end);
        write_id(&text, graph->ids[graph->edges[i].source], random);
        text_add(&text, &separator, 1);
        write_id(&text, graph->ids[graph->edges[i].target], random);
        if (has_notes && separator != ' ' && random_below(random, 4) == 0)
            text_print(&text, "%c\"x%s1%c2%s\"", separator, line_end, separator, line_end);
        else if (has_notes)
            text_print(&text, "%c0.5", separator);
        text_print(&text, "%s", line_end);
    }
    return text;
}

static void compare(struct known_graph *graph, const struct read_result *result)
{
    ck_assert_uint_eq(result->edges.vertices, graph->vertices);
    ck_assert_uint_eq(result->edges.count, graph->count);
    size_t longest = 0;
    for (uint32_t v = 0; v < graph->vertices; v++) {
        struct id id = ids_get(result->ids, v);
        char text[ID_BYTES];
        if (id.name)
            snprintf(text, sizeof text, "%.*s", (int)id.length, id.name);
        else
            snprintf(text, sizeof text, "%" PRId64, id.integer);
        if (strcmp(text, graph->ids[v]) != 0 || !id.name != (v < graph->integers))
            ck_abort_msg("vertex %u is %s, not %s", v, text, graph->ids[v]);
        longest = id.length > longest ? id.length : longest;
    }
    ck_assert_uint_eq(ids_longest_name(result->ids), longest);
    struct edge *edges = sorted_edges(&result->edges);
    sort_edges(graph->edges, graph->count);
    ck_assert(memcmp(edges, graph->edges, graph->count * sizeof *edges) == 0);
    free(edges);
}

static uint64_t lines_in(const char *text)
{
    uint64_t lines = 0;
    for (; *text; text++)
        lines += *text == '\n' || (*text == '\r' && text[1] != '\n');
    return lines;
}

static void check_case(int seed, uint32_t vertices, size_t count)
{
    parallel_set_threads(4);
    struct known_graph graph = make_graph(seed, vertices, count);
    struct text text = write_graph(&graph);
    struct load load = {.delivery = seed / ID_STYLES % 2 ? BY_PIPE : BY_FILE};
    ck_assert_msg(load_string(&load, text.bytes), "%s", load.err.message);
    compare(&graph, &load.result);
    load_free(&load);

    /* Of two bad rows, which different threads may find, the first is told. */
    uint64_t line = lines_in(text.bytes) + 1;
    graph.count /= 8;
    struct text more = write_graph(&graph);
    text_print(&text, "alone\n");
    text_add(&text, more.bytes, more.length);
    text_print(&text, "\nlater\n");
    expect_refusal(&load, load_string(&load, text.bytes), line, "'alone' has 1 field");
    free(more.bytes);
    free(text.bytes);
    free(graph.edges);
    free(graph.ids);
}

START_TEST(small_graphs_come_back)
{
    check_case(_i, 2 + _i, 20 + 9 * _i);
}
END_TEST

/* Large enough for threads in parsing and numbering, and for the sort of ids to use buckets. */
START_TEST(large_graphs_come_back)
{
    check_case(_i, _i == NAMES ? 135000 : 40000, 140000);
}
END_TEST

/* Whatever the bytes, the reader keeps within its memory and gives a graph or a reason. */
START_TEST(scraps_of_tables_are_survived)
{
    static const char *const scraps[] = {
        "1",        "23",   "0",           "a",
        "from",     "to",   "v",           "p",
        ",",        ",",    ";",           "\t",
        " ",        " ",    "\n",          "\n",
        "\n",       "\r",   "\"",          "#",
        "%",        "{",    "-",           "\xef\xbb\xbf",
        "\xc2\xa0", "\xff", "99999999999", "%%MatrixMarket matrix coordinate real general\n"};
    uint64_t random = 7;
    for (int round = 0; round < 2000; round++) {
        struct text text = {0};
        for (uint64_t left = 1 + random_below(&random, 24); left > 0; left--)
            text_print(&text, "%s", scraps[random_below(&random, COUNT(scraps))]);
        struct load load = {.options = {.header = (enum choice)(round % 3),
                                        .skips_bad_rows = round % 2,
                                        .prefixes = {round % 5 ? NULL : "-"}}};
        load_string(&load, text.bytes);
        load_free(&load);
        free(text.bytes);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, small_graphs_come_back, 0, SMALL_CASES);
    tcase_add_loop_test(tests, large_graphs_come_back, 0, LARGE_CASES);
    tcase_add_test(tests, scraps_of_tables_are_survived);
}
