/* Triangles of an out-of-core graph on the card, against the oracle of the engine suites. */
#include "graph/out_of_core/graph.h"
#include "tests/unit/engine/oracle.h"
#include "tests/unit/engine/stopper.h"
#include "tests/unit/gpu/stream_rig.h"
#include "tests/unit/suite.h"

#include <stdlib.h>

enum { ENGINE_BYTES = 64 << 20, AMPLE_BYTES = 32 << 20 };

/* Emulated warps are dear, so most of these have one in a block. */
#define MANY_BLOCKS "bitmap_warps=1,strip_edges=400,block_parts=3,head_limit=9,unit_visits=40"

static const struct setting settings[] = {
    {"", AMPLE_BYTES},
    /* Less than any graph can do with, so the blocks are the smallest. */
    {"bitmap_warps=1", 1},
    {"bitmap_warps=2,head_limit=30,marked_visits=3", 128 << 10},
    {MANY_BLOCKS ",marked_visits=4,table_limit=3,slice_us=300", AMPLE_BYTES},
    /* Every list marked, and middle blocks split. */
    {"bitmap_warps=1,strip_edges=700,block_parts=2,head_limit=20,marked_visits=1,middle_bytes=900",
     AMPLE_BYTES},
    /* None marked, and almost no heads. */
    {"bitmap_warps=1,block_parts=5,head_limit=1,marked_visits=1025,unit_visits=1024", AMPLE_BYTES},
};

struct bench {
    struct rig rig;
    struct budget host;
    struct out_of_core_graph *graph;
    uint64_t triangles;
    struct error err;
};

static const struct triangle_query whole = {.per = PER_GRAPH, .is_distributed = true};

/* Takes the sample over. */
static void bench_open(struct bench *bench, struct sample sample, const char *tuning,
                       uint64_t working_bytes)
{
    *bench = (struct bench){.host = {.limit = UINT64_MAX}};
    rig_open_tuned(&bench->rig, ENGINE_BYTES, tuning);
    bench->graph = out_of_core_graph_new(plain_image(&sample, &bench->host), &bench->host,
                                         working_bytes, &bench->err);
    ck_assert(bench->graph);
    struct oracle oracle = oracle_of(&sample);
    bench->triangles = oracle.triangles;
    oracle_free(&oracle);
    sample_free(&sample);
}

static void bench_close(struct bench *bench)
{
    ck_assert_uint_eq(bench->rig.engine->ops->memory(bench->rig.engine).used,
                      bench->rig.idle_bytes);
    ck_assert_uint_eq(control_held(&bench->rig.control), 0);
    out_of_core_graph_free(bench->rig.engine, bench->graph);
    ck_assert_uint_eq(budget_used(&bench->host), 0);
    rig_close(&bench->rig);
}

static uint64_t estimate(struct bench *bench)
{
    return triangles_bytes_in_blocks(bench->rig.engine, &bench->graph->base, &whole);
}

static uint64_t peak(struct bench *bench)
{
    return bench->rig.engine->ops->memory(bench->rig.engine).peak - bench->rig.idle_bytes;
}

static struct triangle_run *prepare(struct bench *bench)
{
    return triangles_prepare_in_blocks(bench->rig.stream, &bench->graph->base, &whole, &bench->err);
}

static bool run_units(struct bench *bench, struct triangle_run *run, uint64_t next, uint64_t end)
{
    while (next < end)
        if (!triangles_run(bench->rig.stream, run, &next, end, &bench->err))
            return false;
    ck_assert_uint_eq(next, end);
    return true;
}

/* False if the job fails. If it does not, its answer must be right. */
static bool count(struct bench *bench)
{
    struct triangle_run *run = prepare(bench);
    if (!run)
        return false;
    bool ok = run_units(bench, run, 0, run->units);
    if (ok)
        ck_assert_uint_eq(run->triangles, bench->triangles);
    triangles_free(bench->rig.stream, run);
    return ok;
}

enum { SHAPES = 11 };

static struct sample shape(int index, uint64_t seed)
{
    switch (index) {
    case 0:
        return sample_new(0, "nothing");
    case 1:
        return sample_new(70, "no edges");
    case 2:
        return sample_clique(3);
    case 3:
        return sample_clique(50);
    case 4: /* The longest lists that a directed graph can have. */
        return untidy(sample_clique(40), true, seed);
    case 5: /* A hub with more arcs than the card takes at once. */
        return sample_wheel(900, 450);
    case 6:
        return untidy(sample_book(300, 7), true, seed);
    case 7:
        return sample_ring(200, 4);
    case 8: /* Mostly vertices without edges. */
        return shuffled(sample_skewed(2000, 500, seed), seed);
    case 9:
        return sample_skewed(200, 2500, seed);
    default:
        return untidy(sample_uniform(120, 1500, seed), true, seed);
    }
}

START_TEST(counts_agree_with_the_oracle_within_the_estimate)
{
    struct bench bench;
    uint64_t working_bytes = settings[_i / SHAPES].working_bytes;
    bench_open(&bench, shape(_i % SHAPES, (uint64_t)_i + 1), settings[_i / SHAPES].tuning,
               working_bytes);
    uint64_t bytes = estimate(&bench);
    ck_assert_msg(count(&bench), "%s", bench.err.message);
    ck_assert_uint_le(peak(&bench), bytes);
    ck_assert_uint_le(estimate(&bench), bytes);
    ck_assert(working_bytes == 1 ? bytes > 1 : bytes <= working_bytes);
    bench_close(&bench);
}
END_TEST

/* Here the budget alone cuts the blocks, and they outweigh the estimate's slack. */
START_TEST(a_graph_several_times_the_working_memory_is_counted_within_it)
{
    const uint64_t working_bytes = (uint64_t)(150 + 150 * _i) << 10;
    struct bench bench;
    bench_open(&bench, sample_uniform(6000, 60000, 5), "bitmap_warps=1,head_limit=500",
               working_bytes);
    ck_assert_uint_le(estimate(&bench), working_bytes);
    ck_assert_msg(count(&bench), "%s", bench.err.message);
    ck_assert_uint_le(peak(&bench), working_bytes);
    bench_close(&bench);
}
END_TEST

START_TEST(two_engines_share_units_in_any_order)
{
    enum { RANGES = 23, STRIDE = 7 };
    struct bench benches[2];
    struct triangle_run *runs[2];
    for (int i = 0; i < 2; i++) {
        bench_open(&benches[i], untidy(sample_skewed(150, 1500, 3), _i, 4),
                   MANY_BLOCKS ",middle_bytes=600", AMPLE_BYTES);
        ck_assert((runs[i] = prepare(&benches[i])));
    }
    uint64_t units = runs[0]->units, state = 9;
    ck_assert_uint_gt(units, 4 * (uint64_t)RANGES);
    ck_assert_uint_eq(runs[1]->units, units);
    ck_assert_uint_eq(runs[1]->base.fingerprint, runs[0]->base.fingerprint);
    for (uint64_t turn = 0; turn < RANGES; turn++) {
        uint64_t range = turn * STRIDE % RANGES, taker = random_below(&state, 2);
        ck_assert(run_units(&benches[taker], runs[taker], units * range / RANGES,
                            units * (range + 1) / RANGES));
    }
    ck_assert_uint_eq(runs[0]->triangles + runs[1]->triangles, benches[0].triangles);
    for (int i = 0; i < 2; i++) {
        triangles_free(benches[i].rig.stream, runs[i]);
        bench_close(&benches[i]);
    }
}
END_TEST

static uint64_t fingerprint_under(const char *tuning)
{
    struct bench bench;
    bench_open(&bench, sample_skewed(150, 1500, 3), tuning, AMPLE_BYTES);
    struct triangle_run *run = prepare(&bench);
    ck_assert(run);
    uint64_t fingerprint = run->base.fingerprint;
    triangles_free(bench.rig.stream, run);
    bench_close(&bench);
    return fingerprint;
}

START_TEST(other_units_have_another_fingerprint)
{
    static const char *const others[] = {
        MANY_BLOCKS ",unit_visits=41", MANY_BLOCKS ",block_parts=2", MANY_BLOCKS ",strip_edges=300",
        MANY_BLOCKS ",middle_bytes=600"};
    ck_assert_uint_ne(fingerprint_under(others[_i]), fingerprint_under(MANY_BLOCKS));
}
END_TEST

START_TEST(failing_allocations_leave_nothing_behind)
{
    struct bench bench;
    bench_open(&bench, untidy(sample_skewed(60, 500, 8), _i, 2),
               "bitmap_warps=1,strip_edges=200,block_parts=2,failing_allocations=14", AMPLE_BYTES);
    int failures = 0;
    for (; !count(&bench); failures++) {
        ck_assert_int_eq(bench.err.kind, ERR_OUT_OF_MEMORY);
        ck_assert_uint_eq(control_held(&bench.rig.control), 0);
    }
    ck_assert_int_gt(failures, 0);
    bench_close(&bench);
}
END_TEST

START_TEST(a_shortage_of_host_memory_leaves_nothing_behind)
{
    enum { STEP_BYTES = 400 };
    struct bench bench;
    bench_open(&bench, untidy(sample_skewed(60, 500, 8), _i, 2),
               "bitmap_warps=1,strip_edges=200,block_parts=2", AMPLE_BYTES);
    uint64_t before = budget_used(&bench.host);
    for (bench.host.limit = before; !count(&bench); bench.host.limit += STEP_BYTES)
        ck_assert_uint_eq(budget_used(&bench.host), before);
    ck_assert_uint_gt(bench.host.limit, before + STEP_BYTES);
    ck_assert_uint_gt(budget_used(&bench.host), before);
    bench_close(&bench);
}
END_TEST

START_TEST(a_stopped_job_fails_with_the_reason_and_the_next_succeeds)
{
    struct bench bench;
    bench_open(&bench, sample_skewed(200, 2500, 6), MANY_BLOCKS, AMPLE_BYTES);
    struct stopper stopper;
    stopper_start(&stopper, &bench.rig.control,
                  1); /* As the strips are made, unless it comes late. */
    bool ok = count(&bench);
    stopper_end(&stopper);
    ck_assert(ok || bench.err.kind == ERR_TIMEOUT);

    bench.rig.control = (struct control){0};
    struct triangle_run *run = prepare(&bench);
    ck_assert(run && run_units(&bench, run, 0, 1));
    control_stop(&bench.rig.control, ERR_CANCELLED);
    ck_assert(!run_units(&bench, run, 1, run->units));
    ck_assert_int_eq(bench.err.kind, ERR_CANCELLED);
    triangles_free(bench.rig.stream, run);
    ck_assert_uint_eq(control_held(&bench.rig.control), 0);

    bench.rig.control = (struct control){0};
    ck_assert(count(&bench));
    bench_close(&bench);
}
END_TEST

/* The sizes of `kron 27 18`. */
START_TEST(the_estimate_fits_a_budget_that_holds_the_ranks)
{
    struct bench bench;
    bench_open(&bench, sample_clique(3), "", AMPLE_BYTES);
    struct graph_image image = {.vertices = 1 << 27, .arcs = UINT64_C(4700000000)};
    struct out_of_core_graph large = {.base = {.vertices = image.vertices, .edges = image.arcs / 2},
                                      .image = &image};
    const uint64_t ranks_bytes = image.vertices * sizeof(uint32_t);
    for (large.working_bytes = 48 << 20; large.working_bytes >> 37 == 0; large.working_bytes *= 2) {
        uint64_t bytes = triangles_bytes_in_blocks(bench.rig.engine, &large.base, &whole);
        ck_assert_uint_gt(bytes, ranks_bytes);
        ck_assert_uint_le(bytes, large.working_bytes > ranks_bytes ? large.working_bytes
                                                                   : ranks_bytes * 5 / 4);
    }
    bench_close(&bench);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, counts_agree_with_the_oracle_within_the_estimate, 0,
                        SHAPES * sizeof settings / sizeof *settings);
    tcase_add_loop_test(tests, a_graph_several_times_the_working_memory_is_counted_within_it, 0, 2);
    tcase_add_loop_test(tests, two_engines_share_units_in_any_order, 0, 2);
    tcase_add_loop_test(tests, other_units_have_another_fingerprint, 0, 4);
    tcase_add_loop_test(tests, failing_allocations_leave_nothing_behind, 0, 2);
    tcase_add_loop_test(tests, a_shortage_of_host_memory_leaves_nothing_behind, 0, 2);
    tcase_add_test(tests, a_stopped_job_fails_with_the_reason_and_the_next_succeeds);
    tcase_add_test(tests, the_estimate_fits_a_budget_that_holds_the_ranks);
}
