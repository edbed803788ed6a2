/* Batches from files: what each format means as one, and what a batch may cost. */
#include "graph/update.h"
#include "tests/unit/read/model.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MATRIX "%%MatrixMarket matrix coordinate "

/* `load.result` has the ids, labels and weights of the newest version, and no edges. */
struct updated {
    struct load load;
    bool directed;
    struct batch_inputs batch; /* The last one. */
};

/* NULL for an input that the batch lacks. */
struct texts {
    const char *deletes, *inserts, *labels;
};

static void begin(struct updated *graph, const char *text)
{
    ck_assert_msg(load_string(&graph->load, text), "%s", graph->load.err.message);
    graph->directed = graph->load.result.edges.directed;
}

static void end(struct updated *graph)
{
    batch_inputs_free(&graph->batch);
    load_free(&graph->load);
}

static bool read_input(struct updated *graph, const char *text, struct read_result *input)
{
    if (!text)
        return true;
    struct load *load = &graph->load;
    struct descriptor file = {
        .fd = file_holding(text, strlen(text)), .idle_ms = 0, .control = &load->control};
    struct read_options options = {.directed = graph->directed ? CHOICE_YES : CHOICE_NO,
                                   .batch_for = load->result.ids,
                                   .weighted =
                                       load->options.weighted && input == &graph->batch.inserts};
    bool ok = input == &graph->batch.labels
                  ? batch_read_labels(&graph->batch, &file, load->result.ids, &load->budget,
                                      &load->control, &load->err)
                  : read_graph(&file, &options, &load->budget, &load->control, input, &load->err);
    close(file.fd);
    return ok;
}

static bool read_batch(struct updated *graph, struct texts texts)
{
    batch_inputs_free(&graph->batch);
    return read_input(graph, texts.deletes, &graph->batch.deletes) &&
           read_input(graph, texts.inserts, &graph->batch.inserts) &&
           read_input(graph, texts.labels, &graph->batch.labels);
}

static bool resolve(struct updated *graph)
{
    struct load *load = &graph->load;
    struct read_result *now = &load->result;
    struct annotations current = {now->ids, now->labels, now->weights}, next;
    if (!batch_resolve(batch_of_inputs(&graph->batch), &current, graph->directed, &next,
                       (struct host_work){&load->budget, &load->control, &load->err}))
        return false;
    annotations_free(&current);
    now->ids = next.ids;
    now->labels = next.labels;
    now->weights = next.weights;
    now->edges.vertices = ids_count(next.ids);
    return true;
}

static void update(struct updated *graph, struct texts texts)
{
    if (!read_batch(graph, texts) || !resolve(graph))
        ck_abort_msg("%s", graph->load.err.message);
}

static void flatten(struct updated *graph)
{
    struct load *load = &graph->load;
    struct annotations now = {load->result.ids, load->result.labels, load->result.weights};
    ck_assert(annotations_flatten(&now, &load->budget, &load->control, &load->err));
}

static void expect_vertices(struct updated *graph, const char *expected)
{
    flatten(graph);
    expect_labels(&graph->load, true, expected);
}

static void expect_numbers(const struct edge_list *list, const char *expected)
{
    struct edge *edges = sorted_edges(list);
    struct text text = {0};
    text_add(&text, "", 0);
    for (uint64_t i = 0; i < list->count; i++)
        text_print(&text, "%s%u>%u", i ? " " : "", edges[i].source, edges[i].target);
    ck_assert_str_eq(text.bytes, expected);
    free(text.bytes);
    free(edges);
}

static void expect_weights(struct updated *graph, const double *expected, uint64_t count)
{
    flatten(graph);
    ck_assert_uint_eq(graph->load.result.weights->length, count);
    ck_assert(memcmp(weights_of(graph->load.result.weights), expected, count * sizeof *expected) ==
              0);
}

START_TEST(only_inserts_and_labels_add_vertices)
{
    struct updated graph = {0};
    begin(&graph, MATRIX "pattern symmetric\n3 3 1\n2 1\n");
    update(&graph, (struct texts){"1 2 x\n1 9 y\n0 3 z\n", "0,3\nx,x\n", "-5,A\n2,B\n"});
    expect_vertices(&graph, "1=|2=B|3=|0=|x=|-5=A");
    expect_numbers(&graph.batch.batch.deletes.edges, "0>1");
    expect_numbers(&graph.batch.batch.inserts.edges, "3>2 4>4");
    end(&graph);
}

START_TEST(a_matrix_takes_the_direction_of_the_graph)
{
    struct updated graph = {.load.options = {.directed = CHOICE_YES, .weighted = true}};
    begin(&graph, "2 1 9\n");
    update(&graph, (struct texts){.inserts = MATRIX "real symmetric\n3 3 2\n2 1 4\n3 1 5\n"});
    expect_numbers(&graph.batch.batch.inserts.edges, "0>1 0>2 1>0 2>0");
    expect_weights(&graph, (double[]){4, 5, 13, 5}, 4);
    end(&graph);

    graph = (struct updated){.load.options.weighted = true};
    begin(&graph, "3 4 9\n");
    update(&graph, (struct texts){.inserts = MATRIX "real general\n3 3 3\n2 1 4\n1 2 4\n1 3 5\n"});
    expect_weights(&graph, (double[]){9, 5, 8}, 3);
    end(&graph);
}

START_TEST(a_declared_range_adds_the_vertices_that_are_missing)
{
    struct updated graph = {.load.options.weighted = true};
    begin(&graph, "2 3 1\n3 7 2\n7 x 3\n");
    update(&graph, (struct texts){MATRIX "pattern general\n99 99 2\n3 2\n3 4\n",
                                  MATRIX "real general\n9 9 1\n9 2 8\n", NULL});
    expect_vertices(&graph, "2=|3=|7=|x=|1=|4=|5=|6=|8=|9=");
    expect_numbers(&graph.batch.batch.deletes.edges, "1>0");
    expect_numbers(&graph.batch.batch.inserts.edges, "9>0");
    expect_weights(&graph, (double[]){8, 2, 3}, 3);
    end(&graph);
}

START_TEST(tve_brings_labels_and_rows_of_labels_come_after)
{
    struct updated graph = {0};
    begin(&graph, "1 2\n2 3\n");
    update(&graph, (struct texts){"t # 0\nv 1 Z\nv 8 Z\ne 1 8\n",
                                  "t # 0\nv 2 A\nv 3 A\nv 5 B\ne 2 3\n", "id,label\n3,C\n"});
    expect_vertices(&graph, "1=|2=A|3=C|5=B");
    update(&graph, (struct texts){.inserts = "t # 0\nv 2 \"\"\n"});
    ck_assert_uint_eq(graph.load.result.labels->labels.count, 2);
    update(&graph, (struct texts){.labels = "3,\n5,\n"});
    ck_assert_ptr_null(graph.load.result.labels);
    end(&graph);
}

START_TEST(a_file_of_labels_is_read_by_the_ids_of_graph_and_inserts)
{
    struct updated graph = {0};
    begin(&graph, "ann,bob\n");
    update(&graph, (struct texts){.inserts = "ann,user\n", .labels = "user,group\nbob,staff\n"});
    expect_vertices(&graph, "ann=|bob=staff|user=group");

    struct text strangers = path_text(20);
    update(&graph, (struct texts){.labels = strangers.bytes});
    ck_assert_uint_eq(graph.load.result.labels->labels.count, 22);
    free(strangers.bytes);
    expect_refusal(&graph.load, read_batch(&graph, (struct texts){.labels = "7.0,A\n"}), 1,
                   "names a vertex");
    end(&graph);
}

START_TEST(weights_follow_the_vertices_that_labels_add_to_a_load)
{
    struct updated graph = {.load.options.weighted = true};
    begin(&graph, "2 4 1\n4 6 2\n");
    ck_assert(load_labels(&graph.load, "1,A\n5,A\n", 8));
    update(&graph, (struct texts){"6 4\n", "4 2 7\n1 2 3\n", NULL});
    expect_weights(&graph, (double[]){3, 8}, 2);
    end(&graph);
}

START_TEST(what_a_batch_leaves_alone_is_shared)
{
    struct updated graph = {.load.options.weighted = true};
    begin(&graph, "1 2 5\n2 3 6\n");
    update(&graph, (struct texts){.labels = "1,A\n"});
    struct read_result old = graph.load.result;
    update(&graph, (struct texts){"1 3\n2 3\n", "2 1 0\n3 2 6\n", "1,A\n2,\n"});
    const struct read_result *now = &graph.load.result;
    ck_assert(now->ids == old.ids && now->labels == old.labels && now->weights == old.weights);
    end(&graph);
}

START_TEST(limits_and_a_replaced_graph_are_refused)
{
    struct updated graph = {0};
    begin(&graph, MATRIX "pattern symmetric\n2147483646 2147483646 0\n");
    update(&graph, (struct texts){.inserts = MATRIX "pattern general\n2147483647 2147483647 0\n"});
    ck_assert(read_batch(&graph, (struct texts){.inserts = "0 1\n"}) && !resolve(&graph));
    ck_assert_int_eq(graph.load.err.kind, ERR_TOO_LARGE);

    ck_assert(read_batch(&graph, (struct texts){"1 2\n", "2 3\n", NULL}));
    graph.batch.deletes.edges.count = MAX_BATCH_EDGES;
    ck_assert(!resolve(&graph) && graph.load.err.kind == ERR_TOO_LARGE);

    ck_assert(read_batch(&graph, (struct texts){.deletes = "1 2\n"}));
    graph.directed = true;
    ck_assert(!resolve(&graph) && graph.load.err.kind == ERR_CONFLICT);
    end(&graph);
}

START_TEST(weights_must_be_there_and_keep_a_finite_total)
{
    struct updated graph = {.load.options.weighted = true};
    begin(&graph, "1 2 1e308\n");
    ck_assert(read_batch(&graph, (struct texts){.inserts = "2 3 1e308\n"}));
    expect_refusal(&graph.load, resolve(&graph), 0, "add up to more");
    ck_assert(read_batch(&graph, (struct texts){.inserts = "2 1 1e308\n"}));
    expect_refusal(&graph.load, resolve(&graph), 0, "add up to more");
    update(&graph, (struct texts){"1 2\n", "2 3 1e308\n", NULL});

    graph.load.options.weighted = false;
    ck_assert(read_batch(&graph, (struct texts){.inserts = "3 4\n"}));
    ck_assert(!resolve(&graph) && graph.load.err.kind == ERR_CONFLICT);
    end(&graph);
}

/* Of the edges from 2i + offset to 2i + 2 + offset, with the weight i, every `stride`th. */
static struct text chain_text(uint32_t edges, uint32_t offset, uint32_t stride)
{
    struct text text = {0};
    for (uint32_t i = 0; i < edges; i += stride)
        text_print(&text, "%u %u %u\n", 2 * i + offset, 2 * i + 2 + offset, i);
    return text;
}

START_TEST(large_batches_are_shared_out_among_threads)
{
    enum { EDGES = 140000 };
    struct text even = chain_text(EDGES, 0, 1), odd = chain_text(EDGES, 1, 1);
    struct text some = chain_text(2 * EDGES, 0, 2);
    struct updated graph = {.load.options.weighted = true};
    begin(&graph, even.bytes);
    update(&graph, (struct texts){some.bytes, odd.bytes, NULL});
    ck_assert_uint_eq(graph.batch.batch.deletes.edges.count, EDGES / 2);
    struct edge *inserts = sorted_edges(&graph.batch.batch.inserts.edges);
    double *weights = calloc(EDGES / 2 + EDGES, sizeof *weights);
    for (uint32_t i = 0; i < EDGES; i++) {
        if (inserts[i].source != EDGES + 1 + i || inserts[i].target != EDGES + 2 + i)
            ck_abort_msg("insert %u has other ends", i);
        weights[i / 2] = weights[EDGES / 2 + i] = i;
    }
    expect_weights(&graph, weights, EDGES / 2 + EDGES);
    free(weights);
    free(inserts);
    free(even.bytes);
    free(odd.bytes);
    free(some.bytes);
    end(&graph);
}

/* A copy of any of the graph's arrays would not fit. */
START_TEST(a_small_batch_takes_little_memory)
{
    enum { EDGES = 50000, BATCHES = 20 };
    struct text text = chain_text(EDGES, 0, 1);
    struct updated graph = {.load.options.weighted = true};
    begin(&graph, text.bytes);
    for (int i = 0; i < BATCHES; i++) {
        text.length = 0;
        text_print(&text, "%d 4%d\n", 2 * i + 1, i);
        ck_assert(read_batch(&graph, (struct texts){"0 2\n", "0 2 1\nx 4 1\n", text.bytes}));
        uint64_t limit = graph.load.budget.limit;
        graph.load.budget.limit = budget_used(&graph.load.budget) + EDGES;
        ck_assert_msg(resolve(&graph), "%s", graph.load.err.message);
        graph.load.budget.limit = limit;
    }
    ck_assert_uint_eq(graph.load.result.labels->labels.count, BATCHES);
    free(text.bytes);
    end(&graph);
}

static bool get_pair(void *pair, uint64_t index, struct id ends[2], struct error *err)
{
    (void)index, (void)err;
    memcpy(ends, pair, 2 * sizeof *ends);
    return true;
}

static bool get_one(void *unused, uint64_t index, double *weight, struct error *err)
{
    (void)unused, (void)index, (void)err;
    *weight = 1;
    return true;
}

/* Each batch moves an edge, and gives a vertex a label that was never seen before. */
START_TEST(churn_does_not_grow_memory)
{
    enum { VERTICES = 500, BATCHES = 10000 };
    struct text text = {0};
    for (int i = 0; i < VERTICES; i++)
        text_print(&text, "%d %d 1\n", i, (i + 1) % VERTICES);
    struct updated graph = {.load.options = {.weighted = true, .directed = CHOICE_YES}};
    struct load *load = &graph.load;
    struct batch_inputs *batch = &graph.batch;
    begin(&graph, text.bytes);
    uint64_t settled = 0;
    for (int64_t i = 0; i < BATCHES; i++) {
        struct id vertex = {.integer = i % VERTICES};
        struct id gone[2] = {vertex, {.integer = (i + 1 + i / VERTICES) % VERTICES}};
        struct id added[2] = {vertex, {.integer = (gone[1].integer + 1) % VERTICES}};
        struct id label[2] = {vertex, {.integer = BATCHES + i}};
        struct budget *budget = &load->budget;
        struct control *control = &load->control;
        struct error *err = &load->err;
        if (!read_inline(get_pair, gone, "edges", 1, true, budget, control, &batch->deletes, err) ||
            !read_inline(get_pair, added, "edges", 1, true, budget, control, &batch->inserts,
                         err) ||
            !read_inline_weights(get_one, NULL, "edges", REPEATS_AUTO, control, &batch->inserts,
                                 err) ||
            !batch_read_inline_labels(batch, get_pair, label, 1, budget, control, err) ||
            !resolve(&graph))
            ck_abort_msg("%s", err->message);
        batch_inputs_free(batch);
        if (i <= 2 * VERTICES)
            settled = budget_used(budget) > settled ? budget_used(budget) : settled;
        else if (budget_used(budget) > settled + settled / 16)
            ck_abort_msg("memory has grown by batch %d", (int)i);
    }
    ck_assert(load->result.weights->length == VERTICES &&
              load->result.labels->labels.count == VERTICES);
    free(text.bytes);
    end(&graph);
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, only_inserts_and_labels_add_vertices);
    tcase_add_test(tests, a_matrix_takes_the_direction_of_the_graph);
    tcase_add_test(tests, a_declared_range_adds_the_vertices_that_are_missing);
    tcase_add_test(tests, tve_brings_labels_and_rows_of_labels_come_after);
    tcase_add_test(tests, a_file_of_labels_is_read_by_the_ids_of_graph_and_inserts);
    tcase_add_test(tests, weights_follow_the_vertices_that_labels_add_to_a_load);
    tcase_add_test(tests, what_a_batch_leaves_alone_is_shared);
    tcase_add_test(tests, limits_and_a_replaced_graph_are_refused);
    tcase_add_test(tests, weights_must_be_there_and_keep_a_finite_total);
    tcase_add_test(tests, large_batches_are_shared_out_among_threads);
    tcase_add_test(tests, a_small_batch_takes_little_memory);
    tcase_add_test(tests, churn_does_not_grow_memory);
}
