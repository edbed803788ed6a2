/* What this engine promises beyond the suites in tests/unit/engine. */
#include "tests/unit/cpu/fixture.h"
#include "tests/unit/jobs.h"

#include <pthread.h>
#include <sched.h>

enum { QUERIES = 18, ROWS = 4 };

static struct triangle_query forced_query(int index)
{
    return (struct triangle_query){.strategy = STRATEGY_ONE_PHASE + index % 3,
                                   .orientation = ORIENT_ID + index / 3 % 2,
                                   .per = index / 6};
}

/* These jobs return false if the engine reports an error. */

static bool count(struct fixture *fixture, struct graph *graph, struct triangle_query query)
{
    struct triangle_run *run = triangles_prepare(fixture->stream, graph, &query, &fixture->err);
    if (!run)
        return false;
    bool ok = true;
    for (uint64_t next = 0; ok && next < run->units;)
        ok = triangles_run(fixture->stream, run, &next, run->units, &fixture->err);

    uint32_t vertices[ROWS], sources[ROWS], targets[ROWS], of_edges[ROWS];
    uint64_t of_vertices[ROWS];
    double clustering[ROWS];
    struct triangle_rows rows = {0,          ROWS,    vertices, of_vertices,
                                 clustering, sources, targets,  of_edges};
    if (ok && query.per != PER_GRAPH)
        ok = triangles_rows(fixture->stream, run, &rows, &fixture->err);
    triangles_free(fixture->stream, run);
    return ok;
}

static bool count_and_free(struct fixture *fixture, struct graph *graph,
                           struct triangle_query query)
{
    if (!graph)
        return false;
    bool ok = count(fixture, graph, query);
    ck_assert_uint_eq(control_held(&fixture->control),
                      graph->bytes + indexes_bytes(&graph->indexes));
    fixture->engine->ops->graph_free(fixture->engine, graph);
    return ok;
}

START_TEST(only_large_graphs_start_threads)
{
    struct cpu_tuning tuning = cpu_default_tuning();
    tuning.threads = 2;
    struct fixture fixture;
    fixture_open(&fixture, tuning, 0);
    int threads = threads_in_process();
    for (int i = 0; i < QUERIES; i++) {
        struct generator tiny = {i % 2 ? GENERATOR_KRON : GENERATOR_RGG, 7, 8};
        ck_assert(count_and_free(&fixture, generate(&fixture, tiny), forced_query(i)));
    }
    ck_assert_int_eq(threads_in_process(), threads);

    struct generator large = {GENERATOR_KRON, 11, 8};
    ck_assert(count_and_free(&fixture, generate(&fixture, large), (struct triangle_query){0}));
    ck_assert_int_gt(threads_in_process(), threads);
    fixture_close(&fixture);
}
END_TEST

START_TEST(auto_follows_the_shape_of_the_graph)
{
    static const struct {
        struct generator generator;
        struct triangle_query expected;
    } cases[] = {
        {{GENERATOR_RGG, 10, 8}, {.strategy = STRATEGY_ONE_PHASE, .orientation = ORIENT_ID}},
        {{GENERATOR_RGG, 10, 64}, {.strategy = STRATEGY_BITMAP, .orientation = ORIENT_ID}},
        {{GENERATOR_KRON, 10, 8}, {.strategy = STRATEGY_BITMAP, .orientation = ORIENT_DEGREE}},
    };
    struct fixture fixture;
    fixture_open(&fixture, cpu_default_tuning(), 0);
    const struct engine_ops *ops = fixture.engine->ops;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct graph *graph = generate(&fixture, cases[i].generator);
        struct triangle_run *run =
            triangles_prepare(fixture.stream, graph, &(struct triangle_query){0}, &fixture.err);
        ck_assert_int_eq(run->query.strategy, cases[i].expected.strategy);
        ck_assert_int_eq(run->query.orientation, cases[i].expected.orientation);
        triangles_free(fixture.stream, run);
        ops->graph_free(fixture.engine, graph);
    }
    fixture_close(&fixture);
}
END_TEST

/* The room grows by just what each refusal lacked, so every new peak is refused once. */
START_TEST(each_refusal_leaks_nothing_and_the_estimate_suffices)
{
    struct cpu_tuning tuning = crowded_tuning();
    tuning.threads = 1;
    struct triangle_query query = forced_query(_i / 2);
    for (uint64_t room = 0, done = false; !done;) {
        struct fixture fixture;
        fixture_open(&fixture, tuning, 0);
        struct graph *graph = _i % 2 ? build_directed(&fixture)
                                     : generate(&fixture, (struct generator){GENERATOR_KRON, 6, 5});
        ck_assert_uint_le(room, triangles_bytes(fixture.engine, graph, &query));
        leave_room(&fixture, room);
        done = count_and_free(&fixture, graph, query);
        ck_assert_int_eq(fixture.err.kind, done ? ERR_NONE : ERR_OUT_OF_MEMORY);
        room += fixture.err.needed - fixture.err.available;
        fixture_close(&fixture);
    }
}
END_TEST

struct stopper {
    struct control *control;
    uint64_t at_bytes;
    bool job_ended;
};

static void *stop_when_holding(void *argument)
{
    struct stopper *stopper = argument;
    while (control_held(stopper->control) < stopper->at_bytes &&
           !__atomic_load_n(&stopper->job_ended, __ATOMIC_RELAXED))
        sched_yield();
    control_stop(stopper->control, ERR_CANCELLED);
    return NULL;
}

/* Where the stop lands is up to the scheduler; every outcome must be clean. */
START_TEST(a_stop_in_mid_call_leaks_nothing)
{
    enum { BYTES_STEP = 30000 };
    struct fixture fixture;
    fixture_open(&fixture, crowded_tuning(), 0);
    struct stopper stopper = {&fixture.control, .at_bytes = (uint64_t)_i * BYTES_STEP};
    pthread_t thread;
    ck_assert_int_eq(pthread_create(&thread, NULL, stop_when_holding, &stopper), 0);
    struct generator generator = {_i % 2 ? GENERATOR_KRON : GENERATOR_RGG, 10, 16};
    bool ok = count_and_free(&fixture, generate(&fixture, generator), forced_query(_i));
    __atomic_store_n(&stopper.job_ended, true, __ATOMIC_RELAXED);
    pthread_join(thread, NULL);
    ck_assert_int_eq(fixture.err.kind, ok ? ERR_NONE : ERR_CANCELLED);
    fixture_close(&fixture);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, only_large_graphs_start_threads);
    tcase_add_test(tests, auto_follows_the_shape_of_the_graph);
    tcase_add_loop_test(tests, each_refusal_leaks_nothing_and_the_estimate_suffices, 0,
                        2 * QUERIES);
    tcase_add_loop_test(tests, a_stop_in_mid_call_leaks_nothing, 0, QUERIES);
}
