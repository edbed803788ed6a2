/* What a scheduler does to a count: cuts it up, moves it, stops it and runs it beside others. */
#include "tests/unit/engine/rig.h"

#include <pthread.h>

static struct stream *open_stream(struct rig *rig, struct control *control)
{
    struct error err = {0};
    struct stream *stream = rig->ops->stream_open(rig->engine, &err);
    ck_assert_msg(stream, "%s", err.message);
    stream->control = control;
    return stream;
}

static struct sample several_units(uint64_t seed)
{
    return test_engine_is_slow() ? sample_skewed(250, 2000, seed)
                                 : sample_skewed(3000, 30000, seed);
}

/* Cuts [begin, end) at random, `depth` times over, and runs the pieces out of order. */
static void run_in_pieces(struct stream *streams[2], struct triangle_run *run, uint64_t begin,
                          uint64_t end, int depth, uint64_t *state)
{
    if (depth == 0 || end - begin < 2) {
        struct error err = {0};
        struct stream *stream = streams[0];
        ck_assert_msg(try_units(stream, run, begin, end, &err), "%s", err.message);
        streams[0] = streams[1];
        streams[1] = stream;
        return;
    }
    uint64_t cut = begin + 1 + random_below(state, end - begin - 1);
    bool upper_first = random_below(state, 2);
    run_in_pieces(streams, run, upper_first ? cut : begin, upper_first ? end : cut, depth - 1,
                  state);
    run_in_pieces(streams, run, upper_first ? begin : cut, upper_first ? cut : end, depth - 1,
                  state);
}

START_TEST(units_run_in_any_ranges_on_any_stream)
{
    struct rig rig;
    rig_open(&rig, _i);
    struct stream *second = open_stream(&rig, &rig.control), *streams[] = {rig.stream, second};
    struct sample sample = several_units(1);
    struct oracle oracle = oracle_of(&sample);
    struct graph *graph = build_checked(&rig, &sample, &oracle);
    uint64_t state = 1 + _i;
    for (int i = 0; i < FORCED_QUERIES; i++) {
        struct error err = {0};
        struct triangle_query query = nth_query(i);
        struct triangle_run *run = triangles_prepare(streams[0], graph, &query, &err);
        ck_assert_msg(run, "%s", err.message);
        run_in_pieces(streams, run, 0, run->units, 3, &state);
        ck_assert_msg(try_results(streams[0], run, &oracle, WHOLE_TABLE, &err), "%s", err.message);
        triangles_free(streams[1], run);
    }
    rig.ops->graph_free(rig.engine, graph);
    rig.ops->stream_close(second);
    oracle_free(&oracle);
    sample_free(&sample);
    rig_close(&rig);
}
END_TEST

START_TEST(runs_take_turns_on_one_stream)
{
    struct rig rig;
    rig_open(&rig, _i);
    struct error err = {0};
    struct sample sample = several_units(2);
    struct oracle oracle = oracle_of(&sample);
    struct graph *graph = build_checked(&rig, &sample, &oracle);
    struct triangle_run *runs[STRATEGIES];
    for (int i = 0; i < STRATEGIES; i++) {
        struct triangle_query query = nth_query(i);
        runs[i] = triangles_prepare(rig.stream, graph, &query, &err);
        ck_assert_msg(runs[i], "%s", err.message);
    }
    for (uint64_t third = 0; third < 3; third++)
        for (int i = 0; i < STRATEGIES; i++)
            ck_assert_msg(try_units(rig.stream, runs[i], runs[i]->units * third / 3,
                                    runs[i]->units * (third + 1) / 3, &err),
                          "%s", err.message);
    for (int i = 0; i < STRATEGIES; i++) {
        ck_assert_msg(try_results(rig.stream, runs[i], &oracle, WHOLE_TABLE, &err), "%s",
                      err.message);
        triangles_free(rig.stream, runs[i]);
    }
    rig.ops->graph_free(rig.engine, graph);
    oracle_free(&oracle);
    sample_free(&sample);
    rig_close(&rig);
}
END_TEST

START_TEST(a_run_may_be_abandoned)
{
    struct rig rig;
    rig_open(&rig, _i);
    struct sample sample = sample_skewed(200, 1200, 3);
    struct oracle oracle = oracle_of(&sample);
    struct graph *graph = build_checked(&rig, &sample, &oracle);
    for (int i = 0; i < STRATEGIES; i++) {
        struct error err = {0};
        struct triangle_query query = nth_query(i);
        struct triangle_run *run = triangles_prepare(rig.stream, graph, &query, &err);
        ck_assert_msg(run && try_units(rig.stream, run, 0, (run->units + 1) / 2, &err), "%s",
                      err.message);
        ck_assert_uint_le(run->triangles, oracle.triangles);
        triangles_free(rig.stream, run);
        check_query(&rig, graph, &oracle, query, WHOLE_TABLE);
    }
    rig.ops->graph_free(rig.engine, graph);
    oracle_free(&oracle);
    sample_free(&sample);
    rig_close(&rig);
}
END_TEST

static void check_stopped(const void *result, struct error *err, enum error_kind why)
{
    ck_assert_ptr_null(result);
    ck_assert_int_eq(err->kind, why);
    *err = (struct error){0};
}

START_TEST(a_stopped_job_fails_with_its_reason)
{
    struct rig rig;
    rig_open(&rig, _i);
    struct sample sample = sample_skewed(100, 600, 4);
    struct oracle oracle = oracle_of(&sample);
    struct graph *graph = build_checked(&rig, &sample, &oracle);
    for (enum error_kind why = ERR_CANCELLED; why <= ERR_TIMEOUT; why++) {
        struct error err = {0};
        rig.control = (struct control){0};
        control_stop(&rig.control, why);
        check_stopped(try_build(rig.stream, &sample, &err), &err, why);
        for (enum generator_kind kind = GENERATOR_KRON; kind <= GENERATOR_RGG; kind++) {
            struct generator generator = {kind, 7, 4};
            check_stopped(rig.ops->generate(rig.stream, &generator, &err), &err, why);
        }
        for (int i = 0; i < ALL_QUERIES; i++) {
            struct triangle_query query = nth_query(i);
            check_stopped(triangles_prepare(rig.stream, graph, &query, &err), &err, why);
        }
        ck_assert_uint_eq(rig_used(&rig), rig.idle_bytes + graph->bytes);
        ck_assert_uint_eq(control_held(&rig.control), 0);
    }
    rig.control = (struct control){0};
    check_queries(&rig, graph, &oracle, STRATEGIES);
    rig.ops->graph_free(rig.engine, graph);
    oracle_free(&oracle);
    sample_free(&sample);
    rig_close(&rig);
}
END_TEST

struct counter {
    pthread_t thread;
    pthread_barrier_t *start;
    struct stream *stream;
    struct control control;
    struct graph *graph;
    const struct oracle *oracle;
    int first_query;
    struct error err;
};

static void *count_on_thread(void *argument)
{
    struct counter *counter = argument;
    pthread_barrier_wait(counter->start);
    for (int i = 0; i < STRATEGIES && counter->err.kind == ERR_NONE; i++)
        try_query(counter->stream, counter->graph, counter->oracle,
                  nth_query((counter->first_query + i) % ALL_QUERIES), WHOLE_TABLE, &counter->err);
    return NULL;
}

START_TEST(threads_count_one_fresh_graph_at_once)
{
    enum { THREADS = 4 };
    /* The first two want the same indexes at the same moment. */
    static const int first_queries[THREADS] = {5, 11, 0, FORCED_QUERIES};
    struct rig rig;
    rig_open(&rig, _i);
    struct sample sample = several_units(5);
    struct oracle oracle = oracle_of(&sample);
    struct graph *graph = build_checked(&rig, &sample, &oracle);
    struct counter counters[THREADS];
    pthread_barrier_t start;
    pthread_barrier_init(&start, NULL, THREADS);
    for (int i = 0; i < THREADS; i++) {
        counters[i] = (struct counter){
            .start = &start, .graph = graph, .oracle = &oracle, .first_query = first_queries[i]};
        counters[i].stream = open_stream(&rig, &counters[i].control);
        ck_assert_int_eq(pthread_create(&counters[i].thread, NULL, count_on_thread, &counters[i]),
                         0);
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(counters[i].thread, NULL);
    for (int i = 0; i < THREADS; i++) {
        ck_assert_msg(counters[i].err.kind == ERR_NONE, "%s", counters[i].err.message);
        rig.ops->stream_close(counters[i].stream);
    }
    pthread_barrier_destroy(&start);
    rig.ops->graph_free(rig.engine, graph);
    oracle_free(&oracle);
    sample_free(&sample);
    rig_close(&rig);
}
END_TEST

START_TEST(a_job_that_the_engine_lacks_is_refused)
{
    static const struct job_impls none[JOB_COUNT];
    struct rig rig;
    rig_open(&rig, 0);
    rig.engine->jobs = none;
    for (int job = 0; job < JOB_COUNT; job++) {
        struct error err = {0};
        struct job_args args = job_args_plainest(job, NULL);
        ck_assert_uint_eq(job_bytes(rig.engine, &args), 0);
        ck_assert_ptr_null(job_open(rig.stream, &args, &err));
        ck_assert_int_eq(err.kind, ERR_INVALID_REQUEST);
        ck_assert_ptr_nonnull(strstr(err.message, "engine cannot run this job"));
    }
    rig_close(&rig);
}
END_TEST

void add_tests(TCase *tests)
{
    add_for_each_variant(tests, units_run_in_any_ranges_on_any_stream);
    tcase_add_test(tests, a_job_that_the_engine_lacks_is_refused);
    add_for_each_variant(tests, runs_take_turns_on_one_stream);
    add_for_each_variant(tests, a_run_may_be_abandoned);
    add_for_each_variant(tests, a_stopped_job_fails_with_its_reason);
    add_for_each_variant(tests, threads_count_one_fresh_graph_at_once);
}
