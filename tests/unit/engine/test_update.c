/* Batches of changes: the counts, the triangles and the edges of every version. */
#include "tests/unit/engine/ballast.h"
#include "tests/unit/engine/version.h"

#include <stdlib.h>

/* Mostly small, so that changes pile up between folds. */
static uint32_t draw_size(uint32_t largest, uint64_t *state)
{
    return random_below(state, 1 + random_below(state, 1 + random_below(state, largest)));
}

/* Takes the sample over. Triangles are asked for only now and then, and indexes are sometimes lost,
 * so that a directed graph's undirected index is by turns absent, built and handed on. */
static void check_chain(struct rig *rig, struct sample sample, int batches, uint32_t largest,
                        uint64_t seed)
{
    enum { ODDS_OF_LOSING_INDEXES = 8 };
    uint64_t state = (seed + 1) * UINT64_C(0x9e3779b97f4a7c15);
    struct engine_memory start = rig->ops->memory(rig->engine);
    struct version version = version_build(rig, sample);
    for (int i = 0; i < batches; i++) {
        struct batch batch = batch_draw(&version.model, draw_size(largest, &state), &state);
        batch.counts_triangles = random_below(&state, 3);
        version_advance(rig, &version, batch);
        if (!random_below(&state, ODDS_OF_LOSING_INDEXES))
            drop_indexes(rig, version.graph);
    }
    version_close(rig->engine, &version);
    check_all_returned(rig, start);
}

START_TEST(chains_of_random_batches)
{
    struct rig rig;
    rig_open(&rig, _i);
    int batches = test_engine_is_slow() ? 8 : 80;
    for (int directed = 0; directed < 2; directed++) {
        uint64_t seed = 2 * _i + directed;
        check_chain(&rig, untidy(sample_new(0, "no vertices"), directed, seed), batches, 20, seed);
        check_chain(&rig, untidy(sample_uniform(12, 60, seed), directed, seed), batches, 60, seed);
        check_chain(&rig, untidy(sample_skewed(250, 2500, seed), directed, seed), batches, 40,
                    seed);
        check_chain(&rig, untidy(sample_wheel(1200, 600), directed, seed), batches / 2, 400, seed);
    }
    rig_close(&rig);
}
END_TEST

START_TEST(batches_that_change_nothing)
{
    struct rig rig;
    rig_open(&rig, _i);
    for (int i = 0; i < 6; i++) {
        struct sample sample = i < 2   ? sample_new(0, "no vertices")
                               : i < 4 ? sample_new(70, "no edges")
                                       : sample_ring(200, 3);
        sample.directed = i % 2;
        struct version version = version_build(&rig, sample);
        version_advance(&rig, &version, batch_for(&version.model));

        struct batch idle = batch_for(&version.model);
        for (uint32_t v = 0; v < version.model.vertices / 2; v++) {
            sample_add(&idle.inserts, v, v);
            sample_add(&idle.deletes, v, v + version.model.vertices / 2);
        }
        for (size_t e = 0; e < version.model.count; e++) {
            struct edge edge = version.model.edges[e];
            sample_add(&idle.inserts, edge.source, edge.target);
            if (e % 2)
                sample_add(&idle.deletes, edge.source, edge.target);
        }
        version_advance(&rig, &version, idle);
        version_close(rig.engine, &version);
    }
    rig_close(&rig);
}
END_TEST

/* Each growth passes several powers of two, with changed lists both old and new. */
START_TEST(vertices_come_with_and_without_edges)
{
    struct rig rig;
    rig_open(&rig, _i);
    for (int directed = 0; directed < 2; directed++) {
        struct version version = version_build(&rig, untidy(sample_clique(14), directed, 1));
        uint32_t most = test_engine_is_slow() ? 5000 : 300000;
        for (uint32_t vertices = 16, step = 0; vertices < most;
             vertices = 7 * vertices + 1, step++) {
            struct batch bare = batch_for(&version.model);
            bare.vertices = vertices;
            sample_add(&bare.deletes, step, step + 1);
            sample_add(&bare.deletes, vertices - 1, 0);
            version_advance(&rig, &version, bare);

            struct batch joined = batch_for(&version.model);
            joined.vertices = vertices + 1;
            sample_add(&joined.inserts, vertices, vertices - 1);
            sample_add(&joined.inserts, vertices - 1, vertices - 2);
            sample_add(&joined.inserts, vertices - 2, vertices);
            version_advance(&rig, &version, joined);
        }
        version_close(rig.engine, &version);
    }
    rig_close(&rig);
}
END_TEST

static void add_edges_at(struct sample *list, const struct sample *model, uint32_t vertex)
{
    for (size_t i = 0; i < model->count; i++)
        if (model->edges[i].source == vertex || model->edges[i].target == vertex)
            sample_add(list, model->edges[i].source, model->edges[i].target);
}

START_TEST(lists_are_emptied_and_refilled)
{
    struct rig rig;
    rig_open(&rig, _i);
    uint32_t vertices = test_engine_is_slow() ? 1200 : 9000, spine = vertices / 3;
    for (int directed = 0; directed < 2; directed++) {
        struct version whole =
            version_build(&rig, untidy(sample_book(vertices, spine), directed, 2));
        struct version version = version_after(&rig, &whole, batch_for(&whole.model));
        const uint32_t emptied[] = {0, vertices - 1, spine, spine + 1};
        for (int i = 0; i < 8; i++) {
            struct batch batch = batch_for(&version.model);
            add_edges_at(i < 4 ? &batch.deletes : &batch.inserts, &whole.model, emptied[i % 4]);
            version_advance(&rig, &version, batch);
            if (i == 3)
                ck_assert_uint_eq(version.graph->edges, 0);
        }
        ck_assert_uint_eq(version.graph->edges, whole.graph->edges);
        version_close(rig.engine, &version);
        version_close(rig.engine, &whole);
    }
    rig_close(&rig);
}
END_TEST

/* Each small group of vertices goes from one set of arcs to another, and the groups between them
 * make every pair of sets. `parts` are the arcs that a set may have. */
static void check_every_transition(struct rig *rig, bool directed, const struct edge *parts,
                                   uint32_t count, uint32_t group_vertices, uint32_t stride)
{
    uint32_t groups = ((1U << 2 * count) + stride - 1) / stride;
    struct sample sample = sample_new(groups * group_vertices, "groups of %u", group_vertices);
    sample.directed = directed;
    struct batch batch = batch_for(&sample);
    for (uint32_t group = 0; group < groups; group++)
        for (uint32_t part = 0; part < count; part++) {
            uint32_t source = group + parts[part].source * groups;
            uint32_t target = group + parts[part].target * groups;
            bool before = group * stride >> part & 1, after = group * stride >> (count + part) & 1;
            if (before)
                sample_add(&sample, source, target);
            if (before != after)
                sample_add(after ? &batch.inserts : &batch.deletes, source, target);
        }
    struct version version = version_build(rig, sample);
    version_advance(rig, &version, batch);
    version_close(rig->engine, &version);
}

START_TEST(any_sides_of_a_triangle_change_together)
{
    static const struct edge clique[] = {{0, 1}, {2, 0}, {0, 3}, {1, 2}, {3, 1}, {2, 3}};
    static const struct edge both_ways[] = {{0, 1}, {1, 0}, {0, 2}, {2, 0}, {1, 2}, {2, 1}};
    struct rig rig;
    rig_open(&rig, _i);
    uint32_t stride = test_engine_is_slow() ? 19 + 2 * _i : 1;
    check_every_transition(&rig, false, clique, 6, 4, stride);
    check_every_transition(&rig, true, both_ways, 6, 3, stride);
    rig_close(&rig);
}
END_TEST

START_TEST(versions_branch_and_go_in_any_order)
{
    enum { HELD = 6 };
    struct rig rig;
    rig_open(&rig, _i);
    struct engine_memory start = rig.ops->memory(rig.engine);
    uint64_t state = 77 + _i;
    for (int directed = 0; directed < 2; directed++) {
        struct version held[HELD];
        held[0] = version_build(&rig, untidy(sample_skewed(300, 2500, 3), directed, 3));
        int count = 1;
        for (int steps = test_engine_is_slow() ? 12 : 150; count; steps--) {
            struct version *chosen = &held[random_below(&state, count)];
            check_version(rig.stream, chosen);
            if (steps > 0 && (count == 1 || (count < HELD && random_below(&state, 3)))) {
                struct batch batch = batch_draw(&chosen->model, draw_size(60, &state), &state);
                batch.counts_triangles = !random_below(&state, 3);
                held[count++] = version_after(&rig, chosen, batch);
            } else {
                version_close(rig.engine, chosen);
                *chosen = held[--count];
            }
        }
        check_all_returned(&rig, start);
    }
    rig_close(&rig);
}
END_TEST

enum { READERS = 3 };

struct relay {
    struct engine *engine;
    struct version *versions;
    int count;
    pthread_mutex_t lock;
    pthread_cond_t grown;
    int made, taken; /* Under the lock. `made` passes `count` once the last version may go. */
};

static void publish(struct relay *relay)
{
    pthread_mutex_lock(&relay->lock);
    relay->made++;
    pthread_cond_broadcast(&relay->grown);
    pthread_mutex_unlock(&relay->lock);
}

static void await_version(struct relay *relay, int index)
{
    pthread_mutex_lock(&relay->lock);
    while (relay->made <= index)
        pthread_cond_wait(&relay->grown, &relay->lock);
    pthread_mutex_unlock(&relay->lock);
}

static int take_version(struct relay *relay)
{
    pthread_mutex_lock(&relay->lock);
    int index = relay->taken++;
    pthread_mutex_unlock(&relay->lock);
    return index;
}

/* Queries a version while it is being updated, and frees it as soon as that is over. */
static void *read_versions(void *argument)
{
    struct relay *relay = argument;
    struct error err = {0};
    struct control control = {0};
    struct stream *stream = relay->engine->ops->stream_open(relay->engine, &err);
    ck_assert_msg(stream, "%s", err.message);
    stream->control = &control;
    for (int index; (index = take_version(relay)) < relay->count;) {
        await_version(relay, index);
        struct version *version = &relay->versions[index];
        struct oracle oracle = oracle_of(&version->model);
        if (!try_query(stream, version->graph, &oracle, nth_query(index % FORCED_QUERIES),
                       WHOLE_TABLE, &err))
            ck_abort_msg("version %d: %s", index, err.message);
        oracle_free(&oracle);
        await_version(relay, index + 1);
        check_version(stream, version);
        version_close(relay->engine, version);
    }
    relay->engine->ops->stream_close(stream);
    return NULL;
}

START_TEST(other_threads_query_and_free_versions_meanwhile)
{
    struct rig rig;
    rig_open(&rig, _i);
    uint64_t state = 5 + _i;
    struct relay relay = {rig.engine, .count = test_engine_is_slow() ? 6 : 100,
                          .lock = PTHREAD_MUTEX_INITIALIZER, .grown = PTHREAD_COND_INITIALIZER};
    relay.versions = calloc(relay.count, sizeof *relay.versions);
    pthread_t readers[READERS];
    for (int i = 0; i < READERS; i++)
        ck_assert_int_eq(pthread_create(&readers[i], NULL, read_versions, &relay), 0);

    relay.versions[0] = version_build(&rig, untidy(sample_skewed(200, 1500, 4), _i % 2, 4));
    publish(&relay);
    for (int i = 1; i < relay.count; i++) {
        const struct version *old = &relay.versions[i - 1];
        struct batch batch = batch_draw(&old->model, draw_size(40, &state), &state);
        batch.counts_triangles = i % 4 == 0;
        relay.versions[i] = version_after(&rig, old, batch);
        publish(&relay);
    }
    publish(&relay);
    for (int i = 0; i < READERS; i++)
        pthread_join(readers[i], NULL);
    free(relay.versions);
    rig_close(&rig);
}
END_TEST

/* From batches that touch a few lists to one that touches most. */
START_TEST(large_graphs_and_batches)
{
    struct rig rig;
    rig_open(&rig, 0);
    uint64_t state = 9 + _i;
    struct generator generator = {GENERATOR_KRON, rig_is_card(&rig) ? 17 : 13, 8};
    uint32_t edges = (uint32_t)generator.density << generator.scale;
    struct sample sample =
        _i < 2 ? sample_generated(&generator) : sample_uniform(edges / 2, edges, _i);
    sample.directed = _i % 2;
    struct engine_memory start = rig.ops->memory(rig.engine);
    struct version version = version_build(&rig, sample);
    const uint32_t sizes[] = {100, edges / 100, edges / 20, edges, 1000};
    for (int i = 0; i < 5; i++) {
        struct batch batch = batch_draw(&version.model, sizes[i], &state);
        batch.counts_triangles = i == 1 || i == 3;
        version_advance(&rig, &version, batch);
    }
    struct oracle oracle = oracle_of(&version.model);
    check_queries(&rig, version.graph, &oracle, STRATEGIES);
    oracle_free(&oracle);
    version_close(rig.engine, &version);
    check_all_returned(&rig, start);
    rig_close(&rig);
}
END_TEST

void add_tests(TCase *tests)
{
    add_for_each_variant(tests, chains_of_random_batches);
    add_for_each_variant(tests, batches_that_change_nothing);
    add_for_each_variant(tests, vertices_come_with_and_without_edges);
    add_for_each_variant(tests, lists_are_emptied_and_refilled);
    add_for_each_variant(tests, any_sides_of_a_triangle_change_together);
    add_for_each_variant(tests, versions_branch_and_go_in_any_order);
    add_for_each_variant(tests, other_threads_query_and_free_versions_meanwhile);
    if (!test_engine_is_slow())
        tcase_add_loop_test(tests, large_graphs_and_batches, 0, 4);
}
