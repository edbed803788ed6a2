/* No job can tell an updated graph from a fresh one, nor how its vertices came by their numbers.
 * The other suites hold the fresh graphs' answers to oracles. */
#include "tests/unit/engine/answers.h"
#include "tests/unit/engine/ballast.h"
#include "tests/unit/engine/subject.h"

#include <stdlib.h>

enum shape_kind { SKEWED, FOREST, CHAINS, ONE_CYCLE, SHAPE_KINDS };

/* All have isolated vertices or equal leaves, so that their tables have ties. */
static struct sample sample_of(enum shape_kind kind, bool directed, uint32_t vertices)
{
    enum { ODDS_OF_A_ROOT = 9, CYCLE = 5 };
    static const char *const names[] = {[FOREST] = "forest", "chains", "forest with a cycle"};
    if (kind == SKEWED)
        return untidy(sample_skewed(vertices, 5 * vertices, 1), directed, 1);
    uint64_t state = 1 + kind;
    struct sample sample = sample_new(vertices, "%s of %u", names[kind], vertices);
    sample.directed = directed;
    for (uint32_t v = 1; v < vertices; v++)
        if (v < CYCLE || random_below(&state, ODDS_OF_A_ROOT))
            sample_add(&sample, v, v < CYCLE || kind == CHAINS ? v - 1 : random_below(&state, v));
    if (kind == ONE_CYCLE)
        sample_add(&sample, 0, CYCLE - 1);
    if (kind == FOREST && directed)
        sample_add(&sample, 0, 1); /* With the opposite arc it is still one edge. */
    return shuffled(sample, kind);
}

static struct id_places places_draw(uint32_t vertices, uint64_t state)
{
    uint32_t *vertex_at = calloc(vertices, sizeof *vertex_at);
    uint32_t *place_of = calloc(vertices, sizeof *place_of);
    for (uint32_t v = 0; v < vertices; v++) {
        uint32_t other = random_below(&state, v + 1);
        vertex_at[v] = vertex_at[other];
        vertex_at[other] = v;
    }
    for (uint32_t place = 0; place < vertices; place++)
        place_of[vertex_at[place]] = place;
    return (struct id_places){vertex_at, place_of};
}

static struct sample renumbered(const struct sample *model, struct id_places places)
{
    struct sample sample = sample_new(model->vertices, "%s", model->name);
    sample.directed = model->directed;
    for (size_t i = 0; i < model->count; i++)
        sample_add(&sample, id_place_of(places, model->edges[i].source),
                   id_place_of(places, model->edges[i].target));
    return sample;
}

/* Each job finds no indexes, so that its bound must cover them. `ballast` may be NULL. */
static void check_jobs(struct rig *rig, struct ballast *ballast, const struct version *version,
                       struct id_places places, bool is_forest)
{
    /* The contract lets an engine sum scores in the order of the vertices' numbers. */
    double tolerance = places.place_of && rig_is_gpu(rig) ? 1e-5 : 0;
    struct version fresh = version_build(rig, renumbered(&version->model, places));
    int kinds = places.place_of           ? JOBS_WITH_PLACES
                : version->model.directed ? JOB_KINDS
                                          : JOB_LISTS;
    for (int kind = 0; kind < kinds; kind++) {
        if (is_forest && test_engine_is_slow() && kind != JOB_TREE && kind != JOB_LISTS)
            continue;
        struct question question = {kind, rig->turn + kind, version, places};
        struct engine_memory before =
            ballast ? start_measuring(rig, ballast) : (struct engine_memory){0};
        struct answer got = answer_of(rig, question);
        if (ballast)
            check_growth(rig, version->model.name, before, got.bound,
                         indexes_bytes(&version->graph->indexes));
        drop_indexes(rig, version->graph);
        struct question plain = {kind, question.turn, .version = &fresh};
        check_same_answer(question, got, answer_of(rig, plain), tolerance);
    }
    rig->turn++;
    version_close(rig->engine, &fresh);
}

enum history { UPDATED, FRESH_WITH_PLACES, UPDATED_WITH_PLACES };

/* Takes the sample over. */
static void check_history(struct rig *rig, struct ballast *ballast, struct sample sample,
                          enum history history)
{
    bool is_forest = sample.count <= sample.vertices;
    struct id_places places =
        history == UPDATED ? (struct id_places){0} : places_draw(sample.vertices, 1 + rig->turn);
    struct version version = history == FRESH_WITH_PLACES ? version_build(rig, sample)
                                                          : version_reach(rig, sample, rig->turn);
    drop_indexes(rig, version.graph);
    check_jobs(rig, ballast, &version, places, is_forest);
    version_close(rig->engine, &version);
    free((void *)places.vertex_at);
    free((void *)places.place_of);
}

static void check_every_shape(int variant, enum history history)
{
    struct rig rig;
    struct ballast ballast;
    rig_open(&rig, variant);
    ballast_open(&rig, &ballast);
    for (int i = 0; i < 2 * SHAPE_KINDS; i++)
        for (int round = 0; round < (test_engine_is_slow() ? 1 : 3); round++)
            if (takes_turn(variant, i + history))
                check_history(&rig, &ballast, sample_of(i / 2, i % 2, round == 1 ? 20 : 500),
                              history);
    ballast_close(&rig, &ballast);
    rig_close(&rig);
}

START_TEST(updated_graphs_answer_like_fresh_ones)
{
    check_every_shape(_i, UPDATED);
}
END_TEST

START_TEST(answers_follow_the_places)
{
    check_every_shape(_i, FRESH_WITH_PLACES);
    check_every_shape(_i, UPDATED_WITH_PLACES);
}
END_TEST

START_TEST(large_graphs_answer_alike)
{
    struct rig rig;
    rig_open(&rig, 0);
    uint32_t vertices = rig_is_card(&rig) ? 300007 : 20011;
    for (enum shape_kind kind = SKEWED; kind <= CHAINS; kind++)
        check_history(&rig, NULL, sample_of(kind, _i % 2, vertices),
                      _i < 2 ? UPDATED : UPDATED_WITH_PLACES);
    rig_close(&rig);
}
END_TEST

/* Each version has the indexes of every job when it is updated. */
START_TEST(earlier_indexes_change_no_answer)
{
    struct rig rig;
    rig_open(&rig, _i);
    uint64_t state = 3 + _i;
    double tolerance = rig_is_gpu(&rig) ? 1e-6 : 0; /* It may keep an earlier order of vertices. */
    for (int directed = 0; directed < 2; directed++) {
        if (!takes_turn(_i, directed))
            continue;
        struct version version = version_build(&rig, sample_of(SKEWED, directed, 150));
        for (int step = 0; step < (test_engine_is_slow() ? 2 : 12); step++) {
            struct version fresh = version_build(&rig, model_of(&version.model));
            for (int kind = 0; kind < JOB_LISTS; kind++) {
                struct question question = {kind, step, .version = &version};
                struct question plain = {kind, step, .version = &fresh};
                check_same_answer(question, answer_of(&rig, question), answer_of(&rig, plain),
                                  tolerance);
            }
            version_close(rig.engine, &fresh);
            version_advance(&rig, &version, batch_draw(&version.model, 12, &state));
        }
        version_close(rig.engine, &version);
    }
    rig_close(&rig);
}
END_TEST

void add_tests(TCase *tests)
{
    add_for_each_variant(tests, updated_graphs_answer_like_fresh_ones);
    add_for_each_variant(tests, answers_follow_the_places);
    add_for_each_variant(tests, earlier_indexes_change_no_answer);
    if (!test_engine_is_slow())
        tcase_add_loop_test(tests, large_graphs_answer_alike, 0, 4);
}
