/* What this engine promises of matching beyond the suites in tests/unit/engine. */
#include "cpu/match/search/walker.h"
#include "tests/unit/cpu/fixture.h"
#include "tests/unit/jobs.h"

#include <stdlib.h>

enum { AMPLE_BYTES = 1 << 24 };

struct job {
    const char *pattern;
    bool search_only;
};

/* Between them, every stage of a summation and the search. */
static const struct job jobs[] = {
    {"triangle", false}, {"clique4", false}, {"star6", false},  {"path5", false},
    {"house", false},    {"cycle5", false},  {"diamond", true},
};
enum { JOBS = sizeof jobs / sizeof *jobs };

/* `pin` is for the pattern's first vertex. */
static struct match_plan plan_for(const struct graph *graph, struct job job, uint32_t pin)
{
    struct error err = {0};
    struct named_pattern pattern;
    struct match_plan plan;
    ck_assert(pattern_parse(&pattern, job.pattern, &err));
    pattern.shape.pins[0] = pin;
    struct plan_request request = {&pattern.shape,  false,        job.search_only,
                                   graph->vertices, graph->edges, .directed = graph->directed};
    ck_assert(plan_match(&plan, &request, &(struct control){0}, &err));
    pattern_free(&pattern);
    return plan;
}

/* False if the engine reports an error. */
static bool run_slices(struct fixture *fixture, struct graph *graph, const struct match_plan *plan,
                       uint64_t most_slices, struct match_run *result)
{
    struct match_query query = {plan, .spare_bytes = AMPLE_BYTES};
    struct match_run *run = match_prepare(fixture->stream, graph, &query, &fixture->err);
    if (!run)
        return false;
    bool ok = true;
    for (uint64_t slice = 0; ok && slice < most_slices && !run->base.finished; slice++) {
        double before = run->base.progress;
        ok = match_run(fixture->stream, run, NULL, &fixture->err);
        if (ok && run->base.progress <= before)
            ck_abort_msg("progress went from %g to %g", before, run->base.progress);
    }
    *result = *run;
    match_free(fixture->stream, run);
    return ok;
}

START_TEST(tiny_jobs_start_no_threads_but_one_root_can)
{
    struct cpu_tuning tuning = cpu_default_tuning();
    tuning.threads = 2;
    struct fixture fixture;
    fixture_open(&fixture, tuning, 0);
    int threads = threads_in_process();
    struct graph *graph = generate(&fixture, (struct generator){GENERATOR_KRON, 6, 6});
    struct match_run result;
    for (int i = 0; i < JOBS; i++) {
        struct match_plan plan = plan_for(graph, jobs[i], NO_PIN);
        ck_assert(run_slices(&fixture, graph, &plan, UINT64_MAX, &result));
    }
    ck_assert_int_eq(threads_in_process(), threads);

    struct match_plan plan = plan_for(graph, (struct job){"path20", true}, kron_shuffle(0, 6));
    ck_assert(run_slices(&fixture, graph, &plan, 20, &result));
    ck_assert_int_gt(threads_in_process(), threads);
    fixture.engine->ops->graph_free(fixture.engine, graph);
    fixture_close(&fixture);
}
END_TEST

START_TEST(progress_moves_with_every_slice_of_a_hopeless_job)
{
    static const struct job hopeless[] = {{"cycle30", true}, {"clique20", false}};
    struct cpu_tuning tuning = crowded_tuning();
    tuning.slice_ms = 0;
    struct fixture fixture;
    fixture_open(&fixture, tuning, 0);
    struct graph *graph = generate(&fixture, (struct generator){GENERATOR_RGG, 7, 1000});
    struct match_plan plan = plan_for(graph, hopeless[_i], NO_PIN);
    struct match_run result;
    ck_assert(run_slices(&fixture, graph, &plan, 500, &result));
    ck_assert(!result.base.finished);
    fixture.engine->ops->graph_free(fixture.engine, graph);
    fixture_close(&fixture);
}
END_TEST

/* Two walkers take turns of one step, and an idle one takes work at the first chance. Returns how
 * often that happened. */
static int walk_in_turns(struct walker walkers[2])
{
    int shares = 0;
    walker_start(&walkers[0]);
    for (int i = 0; !walker_is_idle(&walkers[0]) || !walker_is_idle(&walkers[1]); i = !i) {
        if (walker_is_idle(&walkers[i]) && walker_spare_level(&walkers[!i]) >= 0) {
            walker_give(&walkers[!i], &walkers[i]);
            shares++;
        }
        walker_advance(&walkers[i], 1, NULL);
    }
    return shares;
}

START_TEST(a_search_from_one_root_can_be_shared_at_any_step)
{
    static const char *const patterns[] = {"clique5", "house", "cycle5", "a-b, c-d"};
    static const uint32_t capacities[] = {1, 5, 100};
    struct fixture fixture;
    fixture_open(&fixture, cpu_default_tuning(), 0);
    struct graph *graph = generate(&fixture, (struct generator){GENERATOR_KRON, 6, 6});
    struct match_plan plan =
        plan_for(graph, (struct job){patterns[_i / 3], true}, kron_shuffle(0, 6));
    struct match_run whole = {0};
    ck_assert(run_slices(&fixture, graph, &plan, UINT64_MAX, &whole));

    struct search_view view;
    struct program program;
    ck_assert(search_view_get(&fixture.call, (struct cpu_graph *)graph,
                              &(struct match_query){.plan = &plan}, &view));
    program_write(&program, &plan.search, &view, NULL);
    struct walker walkers[2] = {0};
    uint32_t capacity = capacities[_i % 3], *spaces[2];
    for (int i = 0; i < 2; i++) {
        spaces[i] =
            calloc(finder_space(search_set_count(&plan.search), capacity), sizeof *spaces[i]);
        finder_init(&walkers[i].finder, &program, fixture.call.engine->sets, capacity, spaces[i]);
    }
    ck_assert_int_gt(walk_in_turns(walkers), 0);
    ck_assert_uint_gt(whole.subgraphs.words[0], 0);
    ck_assert_uint_eq(walkers[0].found + walkers[1].found, whole.subgraphs.words[0]);
    free(spaces[0]);
    free(spaces[1]);
    fixture.engine->ops->graph_free(fixture.engine, graph);
    fixture_close(&fixture);
}
END_TEST

/* Every even vertex of the core is joined to every odd one, and each side is cut into pairs, so any
 * two pairs from opposite sides are a 4-clique. Each vertex of the fringe makes one more. */
static struct graph *build_core_and_fringe(struct fixture *fixture, uint32_t pairs)
{
    uint32_t core = 4 * pairs;
    struct edge_block block = {calloc(core, core * sizeof(struct edge)), 0};
    for (uint32_t even = 0; even < core; even += 2)
        for (uint32_t odd = 1; odd < core; odd += 2)
            block.edges[block.count++] = (struct edge){even, odd};
    for (uint32_t first = 0; first < core; first += 4) {
        block.edges[block.count++] = (struct edge){first, first + 2};
        block.edges[block.count++] = (struct edge){first + 1, first + 3};
        for (uint32_t i = 0; i < 3; i++)
            block.edges[block.count++] = (struct edge){first + i, core + first / 4};
    }
    struct graph *graph = build_block(fixture, block, core + pairs, false);
    ck_assert_ptr_nonnull(graph);
    return graph;
}

/* The core is wider than a block of bits. Without rows of bits, the fringe searches its lists. */
START_TEST(cliques_are_the_same_with_and_without_rows_of_bits)
{
    enum { PAIRS = 150 };
    struct cpu_tuning tuning = cpu_default_tuning();
    tuning.threads = 1;
    tuning.vectors = _i / 2;
    tuning.hub_row_factor = _i % 2 ? tuning.hub_row_factor : 0;
    struct fixture fixture;
    fixture_open(&fixture, tuning, 0);
    struct graph *graph = build_core_and_fringe(&fixture, PAIRS);
    struct match_plan plan = plan_for(graph, (struct job){"clique4", false}, NO_PIN);
    struct match_run result = {0};
    ck_assert(run_slices(&fixture, graph, &plan, UINT64_MAX, &result));
    ck_assert_uint_eq(result.sums[SUM_CLIQUES].words[0], PAIRS * PAIRS + PAIRS);
    fixture.engine->ops->graph_free(fixture.engine, graph);
    fixture_close(&fixture);
}
END_TEST

/* The room grows by just what each refusal lacked, so every new peak is refused once. */
START_TEST(each_refusal_leaks_nothing_and_the_estimate_suffices)
{
    struct cpu_tuning tuning = cpu_default_tuning();
    tuning.threads = 3;
    for (uint64_t room = 0, done = false; !done;) {
        struct fixture fixture;
        fixture_open(&fixture, tuning, 0);
        const struct engine_ops *ops = fixture.engine->ops;
        struct graph *graph = _i % 2 ? build_directed(&fixture)
                                     : generate(&fixture, (struct generator){GENERATOR_KRON, 9, 5});
        struct match_plan plan = plan_for(graph, jobs[_i / 2], NO_PIN);
        struct match_query query = {&plan, .spare_bytes = AMPLE_BYTES};
        struct match_run result;
        ck_assert_uint_le(room, match_bytes(fixture.engine, graph, &query));
        leave_room(&fixture, room);
        done = run_slices(&fixture, graph, &plan, UINT64_MAX, &result);
        ck_assert_int_eq(fixture.err.kind, done ? ERR_NONE : ERR_OUT_OF_MEMORY);
        ck_assert_uint_eq(control_held(&fixture.control),
                          graph->bytes + indexes_bytes(&graph->indexes));
        room += fixture.err.needed - fixture.err.available;
        ops->graph_free(fixture.engine, graph);
        fixture_close(&fixture);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, tiny_jobs_start_no_threads_but_one_root_can);
    tcase_add_loop_test(tests, progress_moves_with_every_slice_of_a_hopeless_job, 0, 2);
    tcase_add_loop_test(tests, a_search_from_one_root_can_be_shared_at_any_step, 0, 4 * 3);
    tcase_add_loop_test(tests, cliques_are_the_same_with_and_without_rows_of_bits, 0,
                        2 * (VECTORS_AVX512 + 1));
    tcase_add_loop_test(tests, each_refusal_leaks_nothing_and_the_estimate_suffices, 0, 2 * JOBS);
}
