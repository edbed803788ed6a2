/* Matching as a job: its memory, its slices, and what happens when it is abandoned. */
#include "tests/unit/engine/ballast.h"
#include "tests/unit/engine/subject.h"

/* How soon progress moves depends on how an engine cuts its slices. */
enum { FEW_SLICES = 4, MOST_SLICES_WITHOUT_PROGRESS = 200 };

struct job {
    struct pattern pattern;
    enum way way;
};

static uint64_t bytes_at_rest(const struct subject *subject)
{
    return subject->rig->idle_bytes + subject->graph->bytes +
           indexes_bytes(&subject->graph->indexes);
}

static struct subject open_hopeless(struct rig *rig)
{
    return subject_open(rig, sample_cocktail_party(test_engine_is_slow() ? 35 : 100));
}

static void abandon(const struct subject *subject, struct job job, uint64_t spare_bytes, bool stop)
{
    struct rig *rig = subject->rig;
    struct error err = {0};
    struct match_plan plan = plan_of(subject, &job.pattern, job.way);
    struct match_query query = query_of(subject, &plan, spare_bytes);
    struct match_run *run = start_match(subject, &query);
    double first_progress = run->base.progress;
    bool awaiting_progress = !plan.formula;
    for (int slice = 0; slice < FEW_SLICES || awaiting_progress; slice++) {
        ck_assert_msg(slice < MOST_SLICES_WITHOUT_PROGRESS, "progress stands at %g",
                      run->base.progress);
        ck_assert_msg(try_slice(rig->stream, run, NULL, &err), "%s", err.message);
        ck_assert(!run->base.finished);
        awaiting_progress = awaiting_progress && run->base.progress <= first_progress;
    }
    if (stop) {
        control_stop(&rig->control, ERR_TIMEOUT);
        ck_assert(!try_slice(rig->stream, run, NULL, &err));
        ck_assert_int_eq(err.kind, ERR_TIMEOUT);
    }
    match_free(rig->stream, run);
    ck_assert_uint_eq(rig_used(rig), bytes_at_rest(subject));
    rig->control = (struct control){0};
}

START_TEST(hopeless_jobs_come_in_slices_and_leave_nothing)
{
    struct rig rig;
    rig_open(&rig, _i);
    struct subject subject = open_hopeless(&rig);
    const struct job jobs[] = {
        {shape_cycle(8), BY_SEARCH},
        {shape_pinned(shape_path(12), 0, 5), BY_SEARCH},
        {shape_clique(12), BY_ANY_MEANS},
    };
    for (int i = 0; i < 3; i++) {
        abandon(&subject, jobs[i], ample_bytes(), (i + _i) % 2);
        abandon(&subject, jobs[i], 0, (i + _i + 1) % 2);
    }
    struct pattern triangle = shape_clique(3);
    struct count triangles = {0};
    count_add_choices(&triangles, 8, subject.graph->vertices / 2, 3);
    check_count(&subject, &triangle, BY_ANY_MEANS, 0, triangles);
    subject_close(&subject);
    rig_close(&rig);
}
END_TEST

START_TEST(an_endless_listing_gives_its_first_rows)
{
    struct rig rig;
    rig_open(&rig, _i);
    struct subject subject = open_hopeless(&rig);
    struct pattern cycle = shape_cycle(8);
    check_first_rows(&subject, &cycle, ample_bytes(), 5);
    check_first_rows(&subject, &cycle, 0, 3000);
    ck_assert_uint_eq(rig_used(&rig), bytes_at_rest(&subject));
    subject_close(&subject);
    rig_close(&rig);
}
END_TEST

START_TEST(a_job_stopped_before_it_starts_leaves_nothing)
{
    struct rig rig;
    rig_open(&rig, _i);
    struct subject subject = subject_open(&rig, sample_skewed(100, 600, 1));
    struct pattern house = shape_house();
    control_stop(&rig.control, ERR_CANCELLED);
    for (enum way way = BY_ANY_MEANS; way <= BY_SEARCH; way++) {
        struct error err = {0};
        struct count subgraphs;
        ck_assert(!try_count(&subject, &house, way, 0, &subgraphs, &err));
        ck_assert_int_eq(err.kind, ERR_CANCELLED);
        ck_assert_uint_eq(rig_used(&rig), bytes_at_rest(&subject));
    }
    subject_close(&subject);
    rig_close(&rig);
}
END_TEST

START_TEST(two_jobs_exchange_streams_after_every_slice)
{
    struct rig rig;
    rig_open(&rig, _i);
    struct subject subject = subject_open(&rig, sample_uniform(24, 200, 2));
    struct error err = {0};
    struct stream *streams[] = {rig.stream, rig.ops->stream_open(rig.engine, &err)};
    ck_assert_msg(streams[1], "%s", err.message);
    streams[1]->control = &rig.control;

    struct pattern house = shape_house();
    const struct match_plan plans[] = {plan_of(&subject, &house, BY_SEARCH),
                                       plan_of(&subject, &house, BY_ANY_MEANS)};
    const struct match_query queries[] = {query_of(&subject, &plans[0], 0),
                                          query_of(&subject, &plans[1], 0)};
    struct match_run *runs[] = {start_match(&subject, &queries[0]),
                                start_match(&subject, &queries[1])};
    for (int turn = 1; !runs[0]->base.finished || !runs[1]->base.finished; turn++)
        for (int i = 0; i < 2; i++)
            if (!runs[i]->base.finished && !try_slice(streams[(turn + i) % 2], runs[i], NULL, &err))
                ck_abort_msg("%s", err.message);

    struct count expected = count_of(expected_subgraphs(&subject, &house)), by_formula;
    ck_assert(formula_evaluate(plans[1].formula, runs[1]->sums, &by_formula));
    ck_assert_mem_eq(&runs[0]->subgraphs, &expected, sizeof expected);
    ck_assert_mem_eq(&by_formula, &expected, sizeof expected);
    for (int i = 0; i < 2; i++)
        match_free(streams[i], runs[i]);
    rig.ops->stream_close(streams[1]);
    subject_close(&subject);
    rig_close(&rig);
}
END_TEST

/* On a graph without indexes, then with them. */
static void check_bounds(const struct subject *subject, struct ballast *ballast, struct job job,
                         uint64_t spare_bytes)
{
    enum { ROWS = 40 };
    struct rig *rig = subject->rig;
    struct match_plan plan = plan_of(subject, &job.pattern, job.way);
    struct match_query query = query_of(subject, &plan, spare_bytes);
    query.wanted_rows = job.way == BY_LISTING ? ROWS : UINT64_MAX;
    uint64_t bounds[2];
    for (int repeat = 0; repeat < 2; repeat++) {
        struct engine_memory before = start_measuring(rig, ballast);
        uint64_t indexes = indexes_bytes(&subject->graph->indexes);
        bounds[repeat] = match_bytes(rig->engine, subject->graph, &query);
        if (job.way == BY_LISTING)
            check_first_rows(subject, &job.pattern, spare_bytes, ROWS);
        else
            count_subgraphs(subject, &job.pattern, job.way, spare_bytes);
        check_growth(rig, shape_text(&job.pattern).text, before, bounds[repeat],
                     indexes_bytes(&subject->graph->indexes) - indexes);
    }
    ck_assert_uint_le(bounds[1], bounds[0]);
    drop_indexes(rig, subject->graph);
}

START_TEST(matching_stays_within_its_bound)
{
    enum { SOME_SPARE_BYTES = 100000 };
    struct rig rig;
    struct ballast ballast;
    rig_open(&rig, _i);
    ballast_open(&rig, &ballast);
    struct pattern labelled = shape_cycle(4);
    labelled.labels[0] = 0;
    struct pattern with_roles = shape_clique(5);
    with_roles.labels[0] = 0;
    const struct job jobs[] = {
        {shape_clique(3), BY_ANY_MEANS},
        {shape_clique(5), BY_ANY_MEANS},
        {shape_star(7), BY_ANY_MEANS},
        {shape_book(6), BY_ANY_MEANS},
        {shape_house(), BY_ANY_MEANS},
        {shape_cycle(5), BY_ANY_MEANS},
        {shape_path(5), BY_ANY_MEANS},
        {shape_house(), BY_SEARCH},
        {labelled, BY_SEARCH},
        {shape_path(4), BY_LISTING},
        {shape_clique(10), BY_ANY_MEANS},
        {with_roles, BY_ANY_MEANS},
    };
    for (int directed = 0; directed < 2; directed++) {
        struct subject subject = subject_open(&rig, untidy(sample_skewed(90, 400, 3), directed, 3));
        subject_label(&subject, 4, 3);
        for (int i = 0; i < (int)(sizeof jobs / sizeof *jobs); i++)
            if (takes_turn(_i, i + directed))
                check_bounds(&subject, &ballast, jobs[i],
                             (i + directed) % 2 ? SOME_SPARE_BYTES : 0);
        struct pattern triad = shape_clique(3);
        triad.labels[0] = 0;
        if (directed)
            shape_add_arc(&triad, 1, 2);
        check_bounds(&subject, &ballast, (struct job){triad, BY_ANY_MEANS}, 0);
        shape_add_arc(&with_roles, 1, 2);
        if (directed && takes_turn(_i, 0))
            check_bounds(&subject, &ballast, (struct job){with_roles, BY_ANY_MEANS}, 0);
        subject_close(&subject);
    }
    ballast_close(&rig, &ballast);
    rig_close(&rig);
}
END_TEST

void add_tests(TCase *tests)
{
    add_for_each_variant(tests, hopeless_jobs_come_in_slices_and_leave_nothing);
    add_for_each_variant(tests, an_endless_listing_gives_its_first_rows);
    add_for_each_variant(tests, a_job_stopped_before_it_starts_leaves_nothing);
    add_for_each_variant(tests, two_jobs_exchange_streams_after_every_slice);
    add_for_each_variant(tests, matching_stays_within_its_bound);
}
