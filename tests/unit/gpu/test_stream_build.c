/* Lists built in host memory, against one plain sort of all the arcs. */
#include "tests/unit/engine/stopper.h"
#include "tests/unit/gpu/stream_rig.h"

#include <string.h>

static const struct setting settings[] = {
    {"", 64 << 20},
    {"", 200 << 10}, /* The budget sets the size of a chunk. */
    {"pass_arcs=301", 1 << 20},
    {"pass_arcs=1500,own_sort_keys=0,leaf_keys=512,sort_fanout=5", 1 << 20},
};

enum { SETTINGS = sizeof settings / sizeof *settings };

static void check_same_lists(const char *name, const struct graph_image *got,
                             const struct graph_image *want)
{
    ck_assert_uint_eq(got->vertices, want->vertices);
    ck_assert_int_eq(got->directed, want->directed);
    ck_assert_uint_eq(got->arcs, want->arcs);
    ck_assert_msg(memcmp(got->offsets, want->offsets, (want->vertices + 1) * sizeof(uint64_t)) == 0,
                  "%s: the offsets differ", name);
    ck_assert_msg(memcmp(got->neighbours, want->neighbours, want->arcs * sizeof(uint32_t)) == 0,
                  "%s: the lists differ", name);
}

static void check_image(const struct sample *sample, const struct out_of_core_build *build,
                        const struct graph_image *got)
{
    struct budget unlimited = {.limit = UINT64_MAX};
    struct graph_image *want = plain_image(sample, &unlimited);
    check_same_lists(sample->name, got, want);
    uint64_t loops = 0, edges = want->directed ? want->arcs : want->arcs / 2;
    for (size_t i = 0; i < sample->count; i++)
        loops += sample->edges[i].source == sample->edges[i].target;
    ck_assert_uint_eq(build->loops_dropped, loops);
    ck_assert_uint_eq(build->repeats_merged, sample->count - loops - edges);
    graph_image_free(want);
}

/* From `generator` unless that is NULL. The image is checked and freed. */
static bool try_image(struct stream_rig *rig, const struct sample *sample,
                      const struct generator *generator, uint64_t *bound, struct error *err)
{
    struct edge_block blocks[SAMPLE_BLOCKS];
    struct edge_list list = sample_list(sample, blocks);
    struct out_of_core_build build = {generator ? NULL : &list, generator, rig->working_bytes,
                                      .host_memory = &rig->host};
    *bound = rig->out_of_core->build_bytes(rig->rig.engine, &build);
    struct graph_image *image = rig->out_of_core->build(rig->rig.stream, &build, err);
    if (!image)
        return false;
    check_image(sample, &build, image);
    graph_image_free(image);
    return true;
}

/* Frees the sample, and returns what build_bytes() said. */
static uint64_t check_source(struct setting setting, struct sample sample,
                             const struct generator *generator)
{
    struct stream_rig rig;
    struct error err = {0};
    uint64_t bound;
    stream_rig_open(&rig, setting);
    ck_assert_msg(try_image(&rig, &sample, generator, &bound, &err), "%s: %s", sample.name,
                  err.message);
    stream_rig_close(&rig, bound);
    sample_free(&sample);
    return bound;
}

static void check_list(struct setting setting, struct sample sample)
{
    ck_assert_uint_le(check_source(setting, sample, NULL), setting.working_bytes);
}

static struct sample one_edge_repeated(size_t times, bool directed)
{
    struct sample sample = sample_new(900, "one edge %zu times", times);
    sample.directed = directed;
    sample_add(&sample, 3, 899);
    for (size_t i = 0; i < times; i++)
        sample_add(&sample, 500, 41);
    sample_add(&sample, 500, 42);
    return sample;
}

START_TEST(lists_of_any_shape)
{
    check_list(settings[_i], sample_new(0, "nothing"));
    check_list(settings[_i], sample_new(700, "no edges"));
    for (int directed = 0; directed < 2; directed++) {
        check_list(settings[_i], untidy(sample_clique(2), directed, 1));
        check_list(settings[_i], untidy(sample_clique(64), directed, 2));
        check_list(settings[_i], untidy(sample_skewed(513, 3000, 3), directed, 4));
    }
}
END_TEST

START_TEST(hubs_and_repeats_that_outgrow_a_chunk)
{
    check_list(settings[_i], sample_star(4000, 0));
    check_list(settings[_i], untidy(sample_wheel(1023, 1023), false, 5));
    check_list(settings[_i], one_edge_repeated(4000, _i % 2));
}
END_TEST

/* Keys have more than 32 bits, and a chunk's arcs span more rows than the card can hold. */
START_TEST(few_edges_among_many_vertices)
{
    struct sample sample = sample_uniform(300000, 200, 6);
    sample_add(&sample, 299999, 299998);
    check_list((struct setting){"", _i ? 300 << 10 : 64 << 20}, sample);
}
END_TEST

START_TEST(the_smallest_chunks)
{
    check_list((struct setting){"pass_arcs=2", 1 << 20}, untidy(sample_wheel(17, 4), _i, 7));
}
END_TEST

START_TEST(generators)
{
    /* The dense ones give an rgg a grid of one, two and three cells a side. */
    static const int shapes[][2] = {{2, 1}, {4, 100}, {6, 40}, {6, 20}, {9, 1}, {9, 7}};
    for (size_t i = 0; i < 2 * sizeof shapes / sizeof *shapes; i++) {
        struct generator generator = {i % 2 ? GENERATOR_RGG : GENERATOR_KRON, shapes[i / 2][0],
                                      shapes[i / 2][1]};
        struct setting setting = {settings[_i].tuning, settings[_i].working_bytes + (50 << 10)};
        ck_assert_uint_le(check_source(setting, sample_generated(&generator), &generator),
                          setting.working_bytes);
    }
}
END_TEST

/* On a card, these are large enough for many threads on the host, and for our own sort. */
START_TEST(as_the_resident_build_gives)
{
    bool is_small = test_engine_is_slow();
    struct stream_rig rig;
    struct error err = {0};
    stream_rig_open(&rig, (struct setting){"", is_small ? 300 << 10 : 1 << 30});
    struct generator generator = {_i ? GENERATOR_RGG : GENERATOR_KRON, is_small ? 10 : 24, 10};
    struct out_of_core_build build = {NULL, &generator, rig.working_bytes,
                                      .host_memory = &rig.host};
    struct graph_image *got = rig.out_of_core->build(rig.rig.stream, &build, &err);
    ck_assert_msg(got, "%s", err.message);
    struct graph *graph = rig.rig.ops->generate(rig.rig.stream, &generator, &err);
    ck_assert_msg(graph, "%s", err.message);
    struct graph_image *want = rig.rig.ops->to_image(rig.rig.stream, graph, &rig.host, &err);
    ck_assert_msg(want, "%s", err.message);
    check_same_lists("generated", got, want);
    ck_assert_uint_eq(build.loops_dropped, graph->loops_dropped);
    ck_assert_uint_eq(build.repeats_merged, graph->repeats_merged);
    graph_image_free(got);
    graph_image_free(want);
    rig.rig.ops->graph_free(rig.rig.engine, graph);
    rig_close(&rig.rig);
}
END_TEST

START_TEST(too_little_room_is_told_with_a_figure_that_suffices)
{
    uint64_t needed = check_source((struct setting){"", 1000}, sample_ring(500, 3), NULL);
    ck_assert_uint_gt(needed, 1000);
    check_list((struct setting){"", needed}, sample_ring(500, 3));
}
END_TEST

START_TEST(a_graph_beyond_the_host_is_refused_before_any_work)
{
    struct stream_rig rig;
    struct error err = {0};
    stream_rig_open(&rig, (struct setting){"", 1 << 30});
    rig.host.limit = UINT64_C(16) << 30;
    struct generator generator = {_i ? GENERATOR_RGG : GENERATOR_KRON, 27, _i ? 36 : 18};
    struct out_of_core_build build = {NULL, &generator, rig.working_bytes,
                                      .host_memory = &rig.host};
    ck_assert_uint_le(rig.out_of_core->build_bytes(rig.rig.engine, &build), rig.working_bytes);
    ck_assert_ptr_null(rig.out_of_core->build(rig.rig.stream, &build, &err));
    ck_assert_int_eq(err.kind, ERR_OUT_OF_MEMORY);
    ck_assert_uint_ge(err.needed, graph_image_bytes(1 << 27, UINT64_C(36) << 27));
    stream_rig_close(&rig, 0);
}
END_TEST

START_TEST(the_room_of_repeats_is_given_back)
{
    struct stream_rig rig;
    struct error err = {0};
    stream_rig_open(&rig, settings[0]);
    struct sample sample = sample_new(140000, "loops");
    for (uint32_t vertex = 0; vertex < 5000; vertex++)
        sample_add(&sample, vertex % 2, 1);
    struct edge_block blocks[SAMPLE_BLOCKS];
    struct edge_list list = sample_list(&sample, blocks);
    struct out_of_core_build build = {&list, NULL, rig.working_bytes, .host_memory = &rig.host};
    struct graph_image *image = rig.out_of_core->build(rig.rig.stream, &build, &err);
    ck_assert_msg(image, "%s", err.message);
    check_image(&sample, &build, image);
    ck_assert_uint_le(budget_used(&rig.host), graph_image_bytes(sample.vertices, 2) + 100);
    graph_image_free(image);
    sample_free(&sample);
    stream_rig_close(&rig, rig.working_bytes);
}
END_TEST

/* Each limit lets the build get a little further, until it succeeds. */
START_TEST(a_shortage_of_host_memory_leaks_nothing)
{
    struct stream_rig rig;
    struct error err = {0};
    struct sample sample = sample_star(400, 9);
    uint64_t bound, refusals = 0;
    stream_rig_open(&rig, settings[2]);
    for (rig.host.limit = 0; !try_image(&rig, &sample, NULL, &bound, &err); refusals++) {
        ck_assert_msg(err.kind == ERR_OUT_OF_MEMORY, "%s", err.message);
        ck_assert_uint_eq(budget_used(&rig.host), 0);
        rig.host.limit += err.needed - err.available;
    }
    ck_assert_uint_ge(refusals, 5);
    stream_rig_close(&rig, bound);
    sample_free(&sample);
}
END_TEST

START_TEST(a_shortage_on_the_card_leaks_nothing)
{
    struct generator rgg = {GENERATOR_RGG, 7, 4};
    struct sample sample = _i ? sample_generated(&rgg) : sample_star(350, 9);
    struct stream_rig rig;
    uint64_t bound, failures = 0;
    stream_rig_open(&rig, (struct setting){"pass_arcs=301,failing_allocations=40", 1 << 20});
    for (int turn = 0; turn < 40; turn++) {
        struct error err = {0};
        if (!try_image(&rig, &sample, _i ? &rgg : NULL, &bound, &err)) {
            ck_assert_msg(err.kind == ERR_OUT_OF_MEMORY, "%s", err.message);
            failures++;
        }
    }
    ck_assert_uint_gt(failures, 10);
    stream_rig_close(&rig, bound);
    sample_free(&sample);
}
END_TEST

/* Unstopped, this would take the emulator many minutes. */
START_TEST(a_build_can_be_stopped)
{
    struct stream_rig rig;
    struct stopper stopper;
    struct error err = {0};
    stream_rig_open(&rig, settings[1]);
    struct generator generator = {GENERATOR_KRON, 20, 64};
    struct out_of_core_build build = {NULL, &generator, rig.working_bytes,
                                      .host_memory = &rig.host};
    stopper_start(&stopper, &rig.rig.control, 1);
    ck_assert_ptr_null(rig.out_of_core->build(rig.rig.stream, &build, &err));
    stopper_end(&stopper);
    ck_assert_int_eq(err.kind, ERR_TIMEOUT);
    stream_rig_close(&rig, rig.working_bytes);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, lists_of_any_shape, 0, SETTINGS);
    tcase_add_loop_test(tests, hubs_and_repeats_that_outgrow_a_chunk, 1, SETTINGS);
    tcase_add_loop_test(tests, few_edges_among_many_vertices, 0, 2);
    tcase_add_loop_test(tests, the_smallest_chunks, 0, 2);
    tcase_add_loop_test(tests, generators, 0, SETTINGS);
    tcase_add_loop_test(tests, as_the_resident_build_gives, 0, 2);
    tcase_add_test(tests, too_little_room_is_told_with_a_figure_that_suffices);
    tcase_add_loop_test(tests, a_graph_beyond_the_host_is_refused_before_any_work, 0, 2);
    tcase_add_test(tests, the_room_of_repeats_is_given_back);
    tcase_add_test(tests, a_shortage_of_host_memory_leaks_nothing);
    tcase_add_loop_test(tests, a_shortage_on_the_card_leaks_nothing, 0, 2);
    tcase_add_test(tests, a_build_can_be_stopped);
}
