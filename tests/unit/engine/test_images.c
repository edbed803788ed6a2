/* Taking a graph out of an engine and bringing it back. */
#include "tests/unit/engine/ballast.h"
#include "tests/unit/engine/version.h"

#include <inttypes.h>

/* Rising lists of as many arcs as the model has, all of them the model's, can be no others. */
static void check_image(const struct graph_image *image, const struct sample *model)
{
    ck_assert_uint_eq(image->vertices, model->vertices);
    ck_assert_int_eq(image->directed, model->directed);
    ck_assert_uint_eq(image->arcs, model->count * (model->directed ? 1 : 2));
    ck_assert_uint_eq(image->offsets[0], 0);
    ck_assert_uint_eq(image->offsets[image->vertices], image->arcs);
    for (uint32_t v = 0; v < image->vertices; v++)
        for (uint64_t arc = image->offsets[v]; arc != image->offsets[v + 1]; arc++)
            if (arc >= image->arcs || !model_has(model, (struct edge){v, image->neighbours[arc]}) ||
                (arc > image->offsets[v] && image->neighbours[arc - 1] >= image->neighbours[arc]))
                ck_abort_msg("%s: arc %" PRIu64 " of the image is wrong", model->name, arc);
}

/* Takes the version over. What comes back must serve jobs and updates like any graph. */
static void check_round_trip(struct rig *rig, struct ballast *ballast, struct version version)
{
    struct error err = {0};
    struct budget host = {.limit = UINT64_MAX};
    struct engine_memory before = start_measuring(rig, ballast);
    struct graph_image *image = rig->ops->to_image(rig->stream, version.graph, &host, &err);
    ck_assert_msg(image, "%s", err.message);
    check_growth(rig, "graph_save", before, 0, 0);
    ck_assert_uint_ge(budget_used(&host), graph_image_bytes(image->vertices, image->arcs));
    check_image(image, &version.model);
    rig->ops->graph_free(rig->engine, version.graph);

    before = start_measuring(rig, ballast);
    uint64_t bound = rig->ops->from_image_bytes(rig->engine, image);
    version.graph = rig->ops->from_image(rig->stream, image, &err);
    ck_assert_msg(version.graph, "%s", err.message);
    check_growth(rig, "restore", before, bound, version.graph->bytes);
    graph_image_free(image);
    ck_assert_uint_eq(budget_used(&host), 0);

    check_version(rig->stream, &version);
    struct oracle oracle = oracle_of(&version.model);
    check_queries(rig, version.graph, &oracle, STRATEGIES);
    oracle_free(&oracle);
    uint64_t state = 1 + version.model.count;
    version_advance(rig, &version, batch_draw(&version.model, 10, &state));
    version_close(rig->engine, &version);
}

START_TEST(graphs_come_back_as_they_left)
{
    struct rig rig;
    struct ballast ballast;
    rig_open(&rig, _i);
    ballast_open(&rig, &ballast);
    for (int directed = 0; directed < 2; directed++) {
        struct sample samples[] = {sample_new(0, "no vertices"), sample_new(300, "no edges"),
                                   sample_wheel(700, 3), sample_skewed(300, 2500, 1)};
        for (int i = 0; i < 4; i++) {
            struct sample sample = untidy(samples[i], directed, i);
            check_round_trip(&rig, &ballast,
                             i % 2 ? version_reach(&rig, sample, i) : version_build(&rig, sample));
        }
    }
    ballast_close(&rig, &ballast);
    rig_close(&rig);
}
END_TEST

START_TEST(a_large_graph_comes_back)
{
    struct rig rig;
    struct ballast ballast;
    rig_open(&rig, 0);
    ballast_open(&rig, &ballast);
    struct sample sample =
        sample_generated(&(struct generator){GENERATOR_KRON, rig_is_card(&rig) ? 17 : 13, 8});
    sample.directed = _i;
    check_round_trip(&rig, &ballast, version_reach(&rig, sample, 2));
    ballast_close(&rig, &ballast);
    rig_close(&rig);
}
END_TEST

START_TEST(refused_and_stopped_copies_leave_nothing)
{
    struct rig rig;
    struct error err = {0};
    rig_open(&rig, _i);
    struct version version = version_reach(&rig, sample_skewed(300, 2500, 2), 2);
    struct budget host = {.limit = graph_image_bytes(300, 2 * version.model.count) - 1};
    ck_assert_ptr_null(rig.ops->to_image(rig.stream, version.graph, &host, &err));
    ck_assert_int_eq(err.kind, ERR_OUT_OF_MEMORY);

    host.limit = UINT64_MAX;
    struct graph_image *image = rig.ops->to_image(rig.stream, version.graph, &host, &err);
    ck_assert_msg(image, "%s", err.message);
    control_stop(&rig.control, ERR_CANCELLED);
    ck_assert_ptr_null(rig.ops->to_image(rig.stream, version.graph, &host, &err));
    ck_assert_int_eq(err.kind, ERR_CANCELLED);
    err = (struct error){0};
    ck_assert_ptr_null(rig.ops->from_image(rig.stream, image, &err));
    ck_assert_int_eq(err.kind, ERR_CANCELLED);
    graph_image_free(image);
    ck_assert_uint_eq(budget_used(&host), 0);
    check_version(rig.stream, &version);
    version_close(rig.engine, &version);
    rig_close(&rig);
}
END_TEST

void add_tests(TCase *tests)
{
    add_for_each_variant(tests, graphs_come_back_as_they_left);
    add_for_each_variant(tests, refused_and_stopped_copies_leave_nothing);
    if (!test_engine_is_slow())
        tcase_add_loop_test(tests, a_large_graph_comes_back, 0, 2);
}
