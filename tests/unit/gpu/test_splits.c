/* Matches that are split after every slice, with slices as short as they can be. The graphs are
 * cliques less a few disjoint edges, whose counts follow from arithmetic. */
#include "tests/unit/gpu/stream_rig.h"
#include "tests/unit/jobs.h"

#include <string.h>

enum { MOST_PIECES = 128, MOST_SPLITS = 60, RANKS = 2 };

#define WALKING "pivot_size=65,pivot_percent=0"

struct job {
    uint32_t vertices, missing_edges;
    const char *pattern;
    bool search_only;
    uint32_t parts;
    /* Further copies. Each comes with a bipartite graph of the same degree, where all trials fail.
     */
    uint32_t more_copies;
    uint32_t in_each_clique; /* Copies of a pattern that is no clique, in one of its size. */
};

static struct graph *build_graph(struct stream *stream, const struct job *job)
{
    struct error err;
    uint32_t size = job->vertices, side = size - 1, stride = size + 2 * side;
    struct sample sample = sample_new(size + job->more_copies * stride, "cliques less some edges");
    for (uint32_t first = 0; first < sample.vertices; first += stride) {
        for (uint32_t v = 0; v < size; v++)
            for (uint32_t u = 0; u < v; u++)
                if (u / 2 != v / 2 || u / 2 >= job->missing_edges)
                    sample_add(&sample, first + u, first + v);
        for (uint32_t i = 0; first && i < side * side; i++)
            sample_add(&sample, first - 1 - i / side, first - 1 - side - i % side);
    }
    struct graph *graph = try_build(stream, &sample, &err);
    ck_assert_msg(graph, "%s", err.message);
    sample_free(&sample);
    return graph;
}

/* A clique has one end or the other of some of the missing edges. */
static struct count expected_cliques(const struct job *job, uint32_t size)
{
    struct count cliques = {0};
    for (uint32_t ends = 0; ends <= job->missing_edges && ends <= size; ends++) {
        struct count ways = {0};
        count_add_choices(&ways, UINT64_C(1) << ends, job->missing_edges, ends);
        count_add_choices(&cliques, ways.words[0], job->vertices - 2 * job->missing_edges,
                          size - ends);
    }
    count_multiply(&cliques, 1 + job->more_copies);
    return cliques;
}

static struct match_plan plan_for(struct stream *stream, const struct graph *graph,
                                  const struct job *job)
{
    struct error err;
    struct named_pattern pattern;
    struct match_plan plan;
    ck_assert_msg(pattern_parse(&pattern, job->pattern, &err), "%s", err.message);
    struct plan_request request = {&pattern.shape, .search_only = job->search_only,
                                   .vertices = graph->vertices, .edges = graph->edges};
    ck_assert_msg(plan_match(&plan, &request, stream->control, &err), "%s", err.message);
    ck_assert((plan.formula == NULL) == job->search_only);
    pattern_free(&pattern);
    return plan;
}

/* The runs take pieces in turn, the newest first, so that splits are split again. Returns how many
 * splits there were. */
static int run_pieces(struct stream *stream, struct match_run **runs, uint32_t parts)
{
    static struct job_piece pieces[MOST_PIECES];
    struct error err;
    uint32_t waiting = 0;
    int splits = 0;
    for (; waiting < parts; waiting++)
        pieces[waiting] = (struct job_piece){waiting, .parts = parts};
    for (int turn = 0; waiting; turn++) {
        struct match_run *run = runs[turn % RANKS];
        bool ok = match_take(stream, run, &pieces[--waiting], &err);
        for (int own_splits = 0; ok && !run->base.finished;) {
            ok = match_run(stream, run, NULL, &err);
            if (ok && !run->base.finished && splits < MOST_SPLITS &&
                own_splits < MOST_SPLITS / 10) {
                ok = match_split(stream, run, &pieces[waiting], &err);
                own_splits += pieces[waiting].parts != 0;
                splits += pieces[waiting].parts != 0;
                waiting += pieces[waiting].parts != 0;
            }
        }
        ck_assert_msg(ok, "%s", err.message);
    }
    return splits;
}

static void check_job(struct job job, const char *tuning)
{
    struct error err;
    struct rig rig;
    rig_open_tuned(&rig, 0, tuning);
    struct engine *engine = rig.engine;
    struct stream *stream = rig.stream;
    struct graph *graph = build_graph(stream, &job);
    struct match_plan plan = plan_for(stream, graph, &job);

    struct match_query queries[RANKS];
    struct match_run *runs[RANKS];
    for (int rank = 0; rank < RANKS; rank++) {
        queries[rank] = (struct match_query){&plan, NULL, rank ? 0 : 1 << 17, UINT64_MAX, true};
        runs[rank] = match_prepare(stream, graph, &queries[rank], &err);
        ck_assert_msg(runs[rank], "%s", err.message);
    }
    ck_assert_int_ge(run_pieces(stream, runs, job.parts), MOST_SPLITS / 10);
    struct count found = {0}, expected = expected_cliques(&job, (uint32_t)plan.vertices);
    count_multiply(&expected, larger(job.in_each_clique, 1));
    for (int rank = 0; rank < RANKS; rank++) {
        count_add(&found, plan.formula ? &runs[rank]->sums[SUM_CLIQUES] : &runs[rank]->subgraphs);
        match_free(stream, runs[rank]);
    }
    ck_assert_uint_eq(found.words[0], expected.words[0]);
    ck_assert_mem_eq(&found, &expected, sizeof found);
    engine->ops->graph_free(engine, graph);
    rig_close(&rig);
}

/* With a part for each root, every split is from a warp's stack. The sets take two words. */
START_TEST(the_cliques_under_one_root_are_split_without_loss)
{
    check_job((struct job){36, 2, "clique33", false, 36, 0},
              _i ? "slice_us=1," WALKING ",frame_words=0" : "slice_us=1," WALKING);
}
END_TEST

START_TEST(pivoting_under_one_root_is_split_without_loss)
{
    check_job((struct job){40, 7, "clique30", false, 40, 0},
              _i ? "slice_us=1,narrow_candidates=0" : "slice_us=1");
}
END_TEST

START_TEST(roots_are_given_up_in_the_middle_of_a_batch)
{
    /* 4-cliques have a kernel of their own, and larger ones are walked or pivoted. */
    static const char *const tunings[] = {
        "slice_us=1,small_clique_list=2", "slice_us=1,small_clique_list=2," WALKING,
        "slice_us=1,small_clique_list=2,cut_bands=0," WALKING, "slice_us=1,pivot_size=5"};
    check_job((struct job){40, 9, _i ? "clique5" : "clique4", false, 1, 0}, tunings[_i]);
}
END_TEST

/* The second leaves the last level half counted between slices. */
START_TEST(a_search_is_split_at_any_level)
{
    check_job((struct job){17, 3, "clique7", true, 1, 0},
              _i ? "slice_us=1,short_list=0,span_steps=1" : "");
}
END_TEST

/* No level has room for all of its candidates, and many chunks are part full between slices. */
START_TEST(a_search_is_split_among_small_chunks)
{
    check_job((struct job){8, 0, "clique5", true, 1 + 2 * _i, 40}, "level_nodes=1");
}
END_TEST

/* Steps end with a frontier half weighed. The pattern has no symmetry, so a clique has 7! copies.
 */
START_TEST(a_search_is_split_while_it_weighs)
{
    check_job((struct job){12, 0, "a-b-c-a, a-d, b-e-f, c-g-a", true, 1, 0, 5040},
              "slice_us=1,patience_us=0,group_lane_items=2");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, the_cliques_under_one_root_are_split_without_loss, 0, 2);
    tcase_add_loop_test(tests, roots_are_given_up_in_the_middle_of_a_batch, 0, 4);
    tcase_add_loop_test(tests, pivoting_under_one_root_is_split_without_loss, 0, 2);
    tcase_add_loop_test(tests, a_search_is_split_at_any_level, 0, 2);
    tcase_add_loop_test(tests, a_search_is_split_among_small_chunks, 0, 2);
    tcase_add_test(tests, a_search_is_split_while_it_weighs);
}
