/* What this engine promises of updates beyond the suites in tests/unit/engine. */
#include "cpu/cpu.h"
#include "tests/unit/cpu/fixture.h"
#include "tests/unit/jobs.h"

#include <stdlib.h>

enum { MOST_BATCH = 16 };

/* Each vertex is joined to the next three. */
static struct graph *build_ring(struct fixture *fixture, uint32_t vertices, bool directed)
{
    struct edge_block block = {calloc(vertices, 3 * sizeof(struct edge)), 3 * (size_t)vertices};
    for (uint32_t i = 0; i < block.count; i++)
        block.edges[i] = (struct edge){i / 3, (i / 3 + 1 + i % 3) % vertices};
    return build_block(fixture, block, vertices, directed);
}

/* Points into itself, so it must not move. */
struct random_inserts {
    struct edge edges[MOST_BATCH];
    struct edge_block block;
    struct update_job job;
};

static void draw_inserts(struct random_inserts *inserts, uint32_t count, uint32_t vertices,
                         uint64_t *state)
{
    for (uint32_t i = 0; i < count; i++) {
        inserts->edges[i].source = random_below(state, vertices);
        inserts->edges[i].target = random_below(state, vertices);
    }
    inserts->block = (struct edge_block){inserts->edges, count};
    inserts->job = (struct update_job){.inserts = {&inserts->block, 1, .count = count},
                                       .vertices = vertices,
                                       .counts_triangles = true,
                                       .allowed_bytes = UINT64_MAX};
}

static struct graph *update(struct fixture *fixture, struct graph *graph, struct update_job *job)
{
    fixture->control.held_bytes = 0;
    return fixture->engine->ops->update(fixture->stream, graph, job, &fixture->err);
}

static struct engine_memory memory_of(struct fixture *fixture)
{
    return fixture->engine->ops->memory(fixture->engine);
}

START_TEST(a_small_batch_takes_little_memory_and_no_threads)
{
    enum { VERTICES = 1 << 17, EDGES = 10, BYTES_PER_EDGE = 2048 };
    struct cpu_tuning tuning = cpu_default_tuning();
    tuning.threads = 1;
    struct fixture fixture;
    fixture_open(&fixture, tuning, 0);
    struct graph *graph = build_ring(&fixture, VERTICES, false);
    int threads = threads_in_process();
    cpu_engine_of(fixture.engine)->tuning.threads = 2;

    uint64_t state = 1;
    struct random_inserts inserts;
    draw_inserts(&inserts, EDGES, VERTICES + 1, &state);
    leave_room(&fixture, EDGES * BYTES_PER_EDGE);
    struct graph *next = update(&fixture, graph, &inserts.job);
    ck_assert_msg(next, "%s", fixture.err.message);
    ck_assert_uint_eq(inserts.job.inserted, EDGES);
    ck_assert_uint_gt(memory_of(&fixture).heap_used, 0);
    ck_assert_int_eq(threads_in_process(), threads);
    fixture.engine->ops->graph_free(fixture.engine, graph);
    fixture.engine->ops->graph_free(fixture.engine, next);
    fixture_close(&fixture);
}
END_TEST

/* The vertices grow fast enough to raise the table by one level and by several. */
START_TEST(a_version_left_alone_takes_exactly_its_bytes)
{
    struct cpu_tuning tuning = crowded_tuning();
    tuning.grain = 200;
    tuning.heap_percent = _i < 2 ? UINT32_MAX : tuning.heap_percent;
    struct fixture fixture;
    fixture_open(&fixture, tuning, 0);
    struct graph *graph = build_ring(&fixture, _i < 2 ? 10 : 3000, _i % 2);
    uint64_t state = 2;
    int on_heap = 0;
    for (int step = 1; step <= 60; step++) {
        struct random_inserts inserts;
        uint32_t growth = _i >= 2 ? 1 : step == 20 ? 3 : step == 40 ? 3000 : 1;
        draw_inserts(&inserts, random_below(&state, 12), graph->vertices * growth, &state);
        struct graph *next = update(&fixture, graph, &inserts.job);
        ck_assert_msg(next, "%s", fixture.err.message);
        fixture.engine->ops->graph_free(fixture.engine, graph);
        graph = next;
        ck_assert_uint_eq(memory_of(&fixture).used, graph->bytes + indexes_bytes(&graph->indexes));
        on_heap += memory_of(&fixture).heap_used > 0;
    }
    ck_assert_int_gt(on_heap, 50);
    fixture.engine->ops->graph_free(fixture.engine, graph);
    fixture_close(&fixture);
}
END_TEST

START_TEST(a_fold_that_is_not_allowed_waits)
{
    enum { VERTICES = 20000 };
    struct cpu_tuning tuning = cpu_default_tuning();
    tuning.heap_percent = 0;
    struct fixture fixture;
    fixture_open(&fixture, tuning, 0);
    const struct engine_ops *ops = fixture.engine->ops;
    struct graph *graph = build_ring(&fixture, VERTICES, false);
    uint64_t state = 3;
    struct random_inserts inserts;
    draw_inserts(&inserts, 5, VERTICES, &state);
    struct update_cost cost = ops->update_bytes(fixture.engine, graph, &inserts.job);

    inserts.job.allowed_bytes = cost.least - 1;
    ck_assert_ptr_null(update(&fixture, graph, &inserts.job));
    ck_assert_uint_eq(inserts.job.needed_bytes, cost.least);
    inserts.job.allowed_bytes = cost.least;
    ck_assert_ptr_null(update(&fixture, graph, &inserts.job));
    ck_assert_uint_lt(inserts.job.needed_bytes, graph->bytes / 10);

    const uint64_t allowances[] = {inserts.job.needed_bytes, cost.most};
    for (int i = 0; i < 2; i++) {
        inserts.job.allowed_bytes = allowances[i];
        struct graph *next = update(&fixture, graph, &inserts.job);
        ck_assert_msg(next, "%s", fixture.err.message);
        ck_assert_int_eq(memory_of(&fixture).heap_used > 0, i == 0);
        ops->graph_free(fixture.engine, next);
    }
    ops->graph_free(fixture.engine, graph);
    fixture_close(&fixture);
}
END_TEST

START_TEST(a_count_starts_from_the_undirected_index)
{
    enum { VERTICES = 20000, TRIANGLES = 3 * VERTICES };
    struct fixture fixture;
    fixture_open(&fixture, cpu_default_tuning(), 0);
    const struct engine_ops *ops = fixture.engine->ops;
    struct graph *graph = build_ring(&fixture, VERTICES, true);
    struct triangle_query query = {.orientation = _i ? ORIENT_ID : ORIENT_DEGREE};
    uint64_t bytes_without_index = triangles_bytes(fixture.engine, graph, &query);
    uint64_t state = 5;
    struct random_inserts inserts;
    draw_inserts(&inserts, MOST_BATCH, VERTICES, &state);
    struct graph *next = update(&fixture, graph, &inserts.job);
    ck_assert_msg(next, "%s", fixture.err.message);

    uint64_t bytes = triangles_bytes(fixture.engine, next, &query);
    ck_assert_uint_lt(bytes, bytes_without_index);
    leave_room(&fixture, bytes);
    struct triangle_run *run = triangles_prepare(fixture.stream, next, &query, &fixture.err);
    ck_assert_msg(run, "%s", fixture.err.message);
    for (uint64_t unit = 0; unit < run->units;)
        ck_assert(triangles_run(fixture.stream, run, &unit, run->units, &fixture.err));
    ck_assert_uint_eq(run->triangles, TRIANGLES + inserts.job.triangles_gained);
    triangles_free(fixture.stream, run);
    ops->graph_free(fixture.engine, graph);
    ops->graph_free(fixture.engine, next);
    fixture_close(&fixture);
}
END_TEST

START_TEST(injected_failures_leak_nothing)
{
    enum { VERTICES = 500, ATTEMPTS = 600 };
    struct cpu_tuning tuning = crowded_tuning();
    tuning.threads = 1;
    tuning.grain = 200;
    tuning.failing_allocations = 60;
    struct fixture fixture;
    fixture_open(&fixture, tuning, 0);
    struct graph *graph = NULL;
    while (!graph)
        graph = build_ring(&fixture, VERTICES, _i);
    uint64_t state = 4;
    int failures = 0;
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        struct random_inserts inserts;
        draw_inserts(&inserts, 4, VERTICES, &state);
        uint64_t indexes = indexes_bytes(&graph->indexes);
        struct graph *next = update(&fixture, graph, &inserts.job);
        if (next) {
            fixture.engine->ops->graph_free(fixture.engine, graph);
            graph = next;
        } else {
            failures++;
            ck_assert_int_eq(fixture.err.kind, ERR_OUT_OF_MEMORY);
            ck_assert_uint_eq(inserts.job.needed_bytes, 0);
            ck_assert_int_eq(fixture.control.held_bytes, indexes_bytes(&graph->indexes) - indexes);
        }
        ck_assert_uint_eq(memory_of(&fixture).used, graph->bytes + indexes_bytes(&graph->indexes));
        if (attempt % 8 == 0) {
            struct index *chain = NULL;
            indexes_detach(&graph->indexes, &chain);
            indexes_free_chain(chain, fixture.engine);
        }
    }
    ck_assert_int_gt(failures, ATTEMPTS / 10);
    ck_assert_int_lt(failures, ATTEMPTS - ATTEMPTS / 10);
    fixture.engine->ops->graph_free(fixture.engine, graph);
    fixture_close(&fixture);
}
END_TEST

START_TEST(the_tuning_comes_from_the_environment)
{
    struct error err = {0};
    setenv("GQD_TUNING", "slice_us=1,failing_allocations=7,heap_percent=200", 1);
    struct engine *engine = cpu_engine_open(0, &err);
    ck_assert_msg(engine, "%s", err.message);
    ck_assert_uint_eq(cpu_engine_of(engine)->tuning.failing_allocations, 7);
    ck_assert_uint_eq(cpu_engine_of(engine)->tuning.heap_percent, 200);
    ck_assert_double_eq(cpu_engine_of(engine)->tuning.slice_ms, 0.001);
    engine->ops->close(engine);

    static const char *const mistakes[] = {"failing_allocations=", "failing_allocations=1x",
                                           "heap_percent=-1", "heap_percent=4294967296"};
    for (size_t i = 0; i < sizeof mistakes / sizeof *mistakes; i++) {
        setenv("GQD_TUNING", mistakes[i], 1);
        ck_assert_ptr_null(cpu_engine_open(0, &err));
        ck_assert_int_eq(err.kind, ERR_INVALID_PARAMS);
    }
    unsetenv("GQD_TUNING");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_small_batch_takes_little_memory_and_no_threads);
    tcase_add_loop_test(tests, a_version_left_alone_takes_exactly_its_bytes, 0, 4);
    tcase_add_test(tests, a_fold_that_is_not_allowed_waits);
    tcase_add_loop_test(tests, a_count_starts_from_the_undirected_index, 0, 2);
    tcase_add_loop_test(tests, injected_failures_leak_nothing, 0, 2);
    tcase_add_test(tests, the_tuning_comes_from_the_environment);
}
