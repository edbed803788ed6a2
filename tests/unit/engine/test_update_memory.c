/* What updates take, and what a refused, stopped or outlived one gives back. */
#include "tests/unit/engine/ballast.h"
#include "tests/unit/engine/stopper.h"
#include "tests/unit/engine/subject.h"
#include "tests/unit/engine/version.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Undirected and directed; for each, a batch of a few lists, one at a hub, and one of most. */
enum { SCENES = 6 };

struct scene {
    struct version version;
    struct batch batch;
};

static struct scene scene_open(struct rig *rig, int index)
{
    enum { FEW, AT_A_HUB, MOST, SPOKES = 3000 };
    uint64_t state = 11 + index;
    int kind = index / 2;
    struct sample sample =
        kind == AT_A_HUB ? sample_wheel(SPOKES, 0) : sample_skewed(400, 3000, index);
    sample.directed = index % 2;
    struct scene scene = {.version = version_reach(rig, sample, index)};
    scene.batch = batch_draw(&scene.version.model, kind == MOST ? 1500 : 6, &state);
    if (kind == AT_A_HUB)
        sample_add(&scene.batch.deletes, 0, SPOKES / 2);
    return scene;
}

static void scene_close(struct rig *rig, struct scene *scene)
{
    version_close(rig->engine, &scene->version);
    batch_free(&scene->batch);
}

/* All that is in use, less the indexes that an update may leave with the old version, and less the
 * heap's free room, which an engine may keep while any version has lists there. */
static uint64_t bytes_in_graphs(struct rig *rig, const struct version *version)
{
    struct engine_memory memory = rig->ops->memory(rig->engine);
    ck_assert_uint_le(memory.heap_used + memory.heap_stranded, memory.heap_reserved);
    ck_assert_uint_le(memory.heap_reserved, memory.used);
    return memory.used - memory.heap_reserved + memory.heap_used -
           indexes_bytes(&version->graph->indexes);
}

/* Whatever comes of it, the old version is whole, and nothing is left once the new one has gone. */
static bool try_and_undo(struct rig *rig, const struct scene *scene, struct attempt *attempt)
{
    uint64_t before = bytes_in_graphs(rig, &scene->version);
    struct version next;
    bool ok = try_update(rig->stream, &scene->version, &scene->batch, attempt, &next);
    if (ok)
        version_close(rig->engine, &next);
    check_version(rig->stream, &scene->version);
    ck_assert_uint_eq(bytes_in_graphs(rig, &scene->version), before);
    return ok;
}

/* Returns `needed_bytes`, which is 0 if the update was made. */
static uint64_t check_allowance(struct rig *rig, struct ballast *ballast, const struct scene *scene,
                                uint64_t allowed)
{
    struct attempt attempt = {.allowed_bytes = allowed};
    struct version next;
    struct engine_memory before = start_measuring(rig, ballast);
    bool ok = try_update(rig->stream, &scene->version, &scene->batch, &attempt, &next);
    check_growth(rig, scene->version.model.name, before, allowed, rig_used(rig) - before.used);
    if (ok) {
        version_close(rig->engine, &next);
    } else {
        ck_assert_msg(attempt.err.kind == ERR_OUT_OF_MEMORY, "%s", attempt.err.message);
        ck_assert_uint_gt(attempt.needed_bytes, allowed);
    }
    check_version(rig->stream, &scene->version);
    return attempt.needed_bytes;
}

START_TEST(an_update_keeps_to_its_allowance_or_asks_for_more)
{
    enum { MOST_REFUSALS = 4 };
    struct rig rig;
    struct ballast ballast;
    rig_open(&rig, _i);
    ballast_open(&rig, &ballast);
    for (int i = 0; i < 2 * SCENES; i++) {
        if (!takes_turn(_i, i))
            continue;
        struct scene scene = scene_open(&rig, i / 2);
        scene.batch.counts_triangles = i % 2;
        struct update_cost cost = batch_cost(rig.engine, scene.version.graph, &scene.batch);
        ck_assert_uint_gt(cost.least, 0);
        int refusals = -1;
        for (uint64_t allowed = cost.least; allowed; refusals++) {
            ck_assert_uint_le(allowed, cost.most);
            ck_assert_int_lt(refusals, MOST_REFUSALS);
            allowed = check_allowance(&rig, &ballast, &scene, allowed);
        }
        check_allowance(&rig, &ballast, &scene, (cost.least + cost.most) / 2);
        drop_indexes(&rig, scene.version.graph);
        ck_assert_uint_eq(check_allowance(&rig, &ballast, &scene, cost.most), 0);
        scene_close(&rig, &scene);
    }
    ballast_close(&rig, &ballast);
    rig_close(&rig);
}
END_TEST

/* Graphs without edges, of about `bytes` each, until the engine refuses one. */
static size_t fill_engine(struct rig *rig, uint64_t bytes, struct graph ***fillers)
{
    struct error err = {0};
    struct budget host = {.limit = UINT64_MAX};
    uint32_t vertices = bytes / sizeof(uint64_t);
    struct graph_image *image = graph_image_new(&host, vertices, 0, false, &err);
    ck_assert_ptr_nonnull(image);
    memset(image->offsets, 0, (vertices + 1) * sizeof *image->offsets);
    size_t count = 0;
    for (struct graph *filler; (filler = rig->ops->from_image(rig->stream, image, &err)); count++) {
        *fillers = realloc(*fillers, (count + 1) * sizeof **fillers);
        if (!*fillers)
            abort();
        (*fillers)[count] = filler;
    }
    ck_assert_msg(err.kind == ERR_OUT_OF_MEMORY, "%s", err.message);
    graph_image_free(image);
    return count;
}

/* The engine is filled up, and then emptied in small steps until the update fits. */
static void check_shortage(int variant, int index)
{
    struct rig rig;
    rig_open(&rig, variant);
    struct scene scene = scene_open(&rig, index);
    uint64_t most = batch_cost(rig.engine, scene.version.graph, &scene.batch).most;
    uint64_t budget = 2 * (rig.ops->memory(rig.engine).peak + most);
    scene_close(&rig, &scene);
    rig_close(&rig);

    ck_assert(rig_open_within(&rig, variant, budget));
    struct engine_memory start = rig.ops->memory(rig.engine);
    scene = scene_open(&rig, index);
    struct graph **fillers = NULL;
    size_t count = fill_engine(&rig, most / (test_engine_is_slow() ? 10 : 200), &fillers);
    for (struct attempt attempt = {0}; !try_and_undo(&rig, &scene, &attempt);) {
        ck_assert_msg(attempt.err.kind == ERR_OUT_OF_MEMORY && count, "%s", attempt.err.message);
        rig.ops->graph_free(rig.engine, fillers[--count]);
    }
    while (count)
        rig.ops->graph_free(rig.engine, fillers[--count]);
    free(fillers);
    scene_close(&rig, &scene);
    check_all_returned(&rig, start);
    rig_close(&rig);
}

START_TEST(running_out_of_memory_changes_nothing)
{
    for (int i = 0; i < SCENES; i++)
        if (takes_turn(_i, i))
            check_shortage(_i, i);
}
END_TEST

static void check_stops(struct rig *rig, const struct scene *scene)
{
    struct attempt attempt = {0};
    control_stop(&rig->control, ERR_CANCELLED);
    ck_assert(!try_and_undo(rig, scene, &attempt));
    ck_assert_int_eq(attempt.err.kind, ERR_CANCELLED);

    uint64_t most = batch_cost(rig->engine, scene->version.graph, &scene->batch).most;
    for (uint64_t at = most; at > most / 1000; at = at * (test_engine_is_slow() ? 1 : 7) / 10) {
        struct stopper stopper;
        stopper_start(&stopper, &rig->control, at);
        bool ok = try_and_undo(rig, scene, &attempt);
        stopper_end(&stopper);
        ck_assert_msg(ok || attempt.err.kind == ERR_TIMEOUT, "%s", attempt.err.message);
    }
    rig->control = (struct control){0};
    ck_assert_msg(try_and_undo(rig, scene, &attempt), "after stops: %s", attempt.err.message);
}

START_TEST(a_stopped_update_changes_nothing)
{
    struct rig rig;
    rig_open(&rig, _i);
    struct engine_memory start = rig.ops->memory(rig.engine);
    for (int i = 0; i < SCENES; i++) {
        if (!takes_turn(_i, i))
            continue;
        struct scene scene = scene_open(&rig, i);
        check_stops(&rig, &scene);
        scene_close(&rig, &scene);
        check_all_returned(&rig, start);
    }
    rig_close(&rig);
}
END_TEST

static struct batch draw_churn(const struct sample *model, size_t edges, uint32_t size,
                               uint64_t *state)
{
    struct batch batch = batch_for(model);
    for (uint32_t i = 0; i < size; i++) {
        struct edge edge = model->edges[random_below(state, model->count)];
        sample_add(&batch.deletes, edge.source, edge.target);
    }
    /* This makes up for the repeats in earlier batches. */
    while (model->count + batch.inserts.count < edges + size) {
        uint32_t source = random_below(state, model->vertices);
        sample_add(&batch.inserts, source, random_below(state, model->vertices));
    }
    return batch;
}

/* Without the checks of try_update(), which cost too much for thousands of batches. */
static void advance_counting(struct rig *rig, struct version *version, struct batch batch,
                             uint64_t *triangles)
{
    struct error err = {0};
    struct batch_blocks blocks;
    struct update_job job = batch_job(&batch, &blocks);
    job.allowed_bytes = rig->ops->update_bytes(rig->engine, version->graph, &job).most;
    struct version next = {rig->ops->update(rig->stream, version->graph, &job, &err),
                           outcome_of(&version->model, &batch).model};
    if (!next.graph)
        ck_abort_msg("%s", err.message);
    *triangles += job.triangles_gained - job.triangles_lost;
    version_close(rig->engine, version);
    *version = next;
    batch_free(&batch);
}

START_TEST(churn_stays_within_one_and_a_half_times_a_fresh_graph)
{
    struct rig rig;
    rig_open(&rig, 0);
    struct engine_memory start = rig.ops->memory(rig.engine);
    uint64_t state = 21 + _i;
    struct sample sample = sample_uniform(500, 3000, _i);
    sample.directed = _i;
    struct version version = version_build(&rig, sample);
    size_t edges = version.model.count;
    uint64_t triangles = model_triangles(&version.model);
    /* A directed graph gets the index that counting needs, and it belongs to the fresh size. */
    struct version counted = version_after(&rig, &version, batch_for(&version.model));
    version_close(rig.engine, &counted);
    uint64_t fresh = rig_used(&rig) - start.used;

    int batches = test_engine_is_slow() ? 40 : 10000;
    for (int i = 0; i < batches; i++) {
        uint32_t size = 1 + random_below(&state, test_engine_is_slow() ? 24 : 6);
        advance_counting(&rig, &version, draw_churn(&version.model, edges, size, &state),
                         &triangles);
        uint64_t used = rig_used(&rig) - start.used;
        if (2 * used > 3 * fresh)
            ck_abort_msg("%" PRIu64 " bytes after %d batches; fresh, %" PRIu64, used, i + 1, fresh);
    }
    check_version(rig.stream, &version);
    ck_assert_uint_eq(triangles, model_triangles(&version.model));
    version_close(rig.engine, &version);
    check_all_returned(&rig, start);
    rig_close(&rig);
}
END_TEST

/* Each batch rewrites two fifths of all lists, so two would fill the heap that any graph may have.
 */
START_TEST(batches_at_the_hubs_seldom_compact)
{
    enum { HUBS = 6, LEAVES = 24000, BATCHES = 10 };
    struct rig rig;
    rig_open(&rig, 0);
    struct version version = version_build(&rig, sample_bipartite(HUBS, LEAVES));
    uint64_t fresh = rig_used(&rig) - rig.idle_bytes;
    int compactions = 0;
    for (uint32_t i = 0; i < BATCHES; i++) {
        struct batch batch = batch_for(&version.model);
        for (uint32_t hub = 0; hub < HUBS; hub++)
            sample_add(&batch.deletes, hub, HUBS + i);
        batch.counts_triangles = false;
        version_advance(&rig, &version, batch);
        compactions += rig.ops->memory(rig.engine).heap_used == 0;
        ck_assert_uint_le(rig_used(&rig) - rig.idle_bytes, 3 * fresh);
    }
    ck_assert_int_le(compactions, 1);

    struct batch small = batch_for(&version.model);
    sample_add(&small.inserts, HUBS + BATCHES, HUBS + BATCHES + 1);
    small.counts_triangles = false;
    version_advance(&rig, &version, small);
    ck_assert_uint_le(2 * (rig_used(&rig) - rig.idle_bytes), 3 * fresh);
    version_close(rig.engine, &version);
    rig_close(&rig);
}
END_TEST

START_TEST(a_graph_that_loses_most_edges_gives_their_memory_back)
{
    struct rig rig;
    rig_open(&rig, 0);
    struct version version = version_build(&rig, sample_ring(400, 16));
    for (uint32_t reach = 16; reach > 2; reach -= 2) {
        struct batch batch = batch_for(&version.model);
        for (uint32_t v = 0; v < 2 * 400; v++)
            sample_add(&batch.deletes, v / 2, (v / 2 + reach - v % 2) % 400);
        batch.counts_triangles = false;
        version_advance(&rig, &version, batch);
    }
    uint64_t shrunk = rig_used(&rig) - rig.idle_bytes;
    version_close(rig.engine, &version);
    version = version_build(&rig, sample_ring(400, 2));
    ck_assert_uint_le(2 * shrunk, 3 * (rig_used(&rig) - rig.idle_bytes));
    version_close(rig.engine, &version);
    rig_close(&rig);
}
END_TEST

void add_tests(TCase *tests)
{
    add_for_each_variant(tests, an_update_keeps_to_its_allowance_or_asks_for_more);
    add_for_each_variant(tests, running_out_of_memory_changes_nothing);
    add_for_each_variant(tests, a_stopped_update_changes_nothing);
    tcase_add_loop_test(tests, churn_stays_within_one_and_a_half_times_a_fresh_graph, 0, 2);
    tcase_add_test(tests, batches_at_the_hubs_seldom_compact);
    tcase_add_test(tests, a_graph_that_loses_most_edges_gives_their_memory_back);
}
