/* Long chains of random batches, held against a model. */
#include "tests/unit/read/model.h"

#include <pthread.h>

enum { KEPT = 6, READERS = 3 };
#define PLENTY_BYTES (UINT64_C(1) << 30)

static void advance(struct modelled *graph, int rows, int reach, struct load *load,
                    uint64_t *random)
{
    struct model_batch batch = model_batch_random(&graph->model, rows, reach, random);
    struct modelled next;
    modelled_update(graph, &batch, load, &next);
    annotations_free(&graph->version);
    *graph = next;
}

/* Some batches are abandoned, and some versions outlive their successors. Few are flattened while
 * they are the newest, so that changes pile up. */
START_TEST(every_version_agrees_with_its_model)
{
    enum { BATCHES = 400 };
    uint64_t random = 1 + _i;
    struct load load = {.budget.limit = PLENTY_BYTES};
    static struct modelled graph, next, kept[KEPT];
    modelled_begin(&graph, _i & 1, _i % 3, &load);
    for (int i = 0; i < BATCHES; i++) {
        int rows = random_below(&random, 16) ? 1 + _i % 4 : MODEL_ROWS;
        struct model_batch batch =
            model_batch_random(&graph.model, rows, 1 + i * MODEL_IDS / BATCHES, &random);
        modelled_update(&graph, &batch, &load, &next);
        struct modelled *slot = &kept[random_below(&random, KEPT)];
        if (slot->version.ids)
            modelled_expect(slot, &load.budget);
        annotations_free(&slot->version);
        bool is_abandoned = random_below(&random, 4) == 0;
        *slot = is_abandoned ? next : graph;
        if (!is_abandoned)
            graph = next;
    }
    modelled_expect(&graph, &load.budget);
    annotations_free(&graph.version);
    for (int i = 0; i < KEPT; i++) {
        modelled_expect(&kept[i], &load.budget);
        annotations_free(&kept[i].version);
    }
    ck_assert_uint_eq(budget_used(&load.budget), 0);
}

struct reader {
    pthread_t thread;
    struct modelled graph;
    struct budget *budget;
    const char *fault;
};

static void *read_and_let_go(void *context)
{
    struct reader *reader = context;
    reader->fault = modelled_fault(&reader->graph, reader->budget);
    annotations_free(&reader->graph.version);
    return NULL;
}

START_TEST(threads_flatten_and_free_a_version_while_the_next_are_made)
{
    uint64_t random = 7;
    struct load load = {.budget.limit = PLENTY_BYTES};
    static struct modelled graph;
    static struct reader readers[READERS];
    modelled_begin(&graph, false, true, &load);
    for (int round = 0; round < MODEL_IDS; round++) {
        for (struct reader *reader = readers; reader < readers + READERS; reader++) {
            *reader = (struct reader){.graph = graph, .budget = &load.budget};
            ids_retain(graph.version.ids);
            property_retain(graph.version.labels);
            property_retain(graph.version.weights);
        }
        for (struct reader *reader = readers; reader < readers + READERS; reader++)
            ck_assert_int_eq(pthread_create(&reader->thread, NULL, read_and_let_go, reader), 0);
        for (int i = 0; i < 3; i++)
            advance(&graph, 3, 1 + round, &load, &random);
        for (struct reader *reader = readers; reader < readers + READERS; reader++) {
            pthread_join(reader->thread, NULL);
            ck_assert_pstr_eq(reader->fault, NULL);
        }
    }
    annotations_free(&graph.version);
    ck_assert_uint_eq(budget_used(&load.budget), 0);
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, every_version_agrees_with_its_model, 0, 12);
    tcase_add_test(tests, threads_flatten_and_free_a_version_while_the_next_are_made);
}
