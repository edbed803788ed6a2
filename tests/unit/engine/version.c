#include "tests/unit/engine/version.h"

#include "tests/unit/engine/trial.h"

#include <inttypes.h>
#include <stdlib.h>

struct version version_build(struct rig *rig, struct sample sample)
{
    struct version version = {graph_of(rig, &sample), model_of(&sample)};
    ck_assert(!version.graph->is_updated);
    sample_free(&sample);
    return version;
}

struct version version_reach(struct rig *rig, struct sample sample, uint64_t seed)
{
    enum { LATE_VERTICES = 2, LATE_EDGES = 4, STRAY_EDGES = 4 };
    uint64_t state = (seed + 1) * UINT64_C(0x9e3779b97f4a7c15);
    struct sample goal = model_of(&sample);
    struct batch growing = batch_for(&goal), pruning = batch_for(&goal);
    growing.counts_triangles = pruning.counts_triangles = false;
    sample.vertices -= LATE_VERTICES;
    sample.count = 0;
    for (size_t i = 0; i < goal.count; i++) {
        struct edge edge = goal.edges[i];
        bool is_late = edge.source >= sample.vertices || edge.target >= sample.vertices ||
                       random_below(&state, goal.count) < LATE_EDGES;
        sample_add(is_late ? &growing.inserts : &sample, edge.source, edge.target);
    }
    for (int i = 0; i < STRAY_EDGES; i++) {
        struct edge stray;
        stray.source = random_below(&state, sample.vertices);
        stray.target = random_below(&state, sample.vertices);
        if (model_has(&goal, stray))
            continue;
        sample_add(i % 2 ? &growing.inserts : &sample, stray.source, stray.target);
        sample_add(&pruning.deletes, stray.source, stray.target);
    }
    struct version version = version_build(rig, sample);
    version_advance(rig, &version, growing);
    version_advance(rig, &version, pruning);
    ck_assert_uint_eq(version.model.count, goal.count);
    sample_free(&goal);
    return version;
}

void version_close(struct engine *engine, struct version *version)
{
    engine->ops->graph_free(engine, version->graph);
    sample_free(&version->model);
    version->graph = NULL;
}

static void expect_equal(const struct sample *model, const char *what, uint64_t got,
                         uint64_t expected)
{
    if (got != expected)
        ck_abort_msg("%s, now with %zu edges: %s is %" PRIu64 ", not %" PRIu64, model->name,
                     model->count, what, got, expected);
}

/* As a job of its own, since the stream's may have been stopped. */
void check_version(struct stream *stream, const struct version *version)
{
    const struct sample *model = &version->model;
    expect_equal(model, "vertices", version->graph->vertices, model->vertices);
    expect_equal(model, "edges", version->graph->edges, model->count);
    expect_equal(model, "directed", version->graph->directed, model->directed);

    struct error err = {0};
    struct control own = {0}, *control = stream->control;
    struct edge *edges = output_array(model->count, sizeof *edges);
    stream->control = &own;
    bool ok = graph_edges(stream, version->graph, edges, &err);
    stream->control = control;
    if (!ok)
        ck_abort_msg("%s: %s", model->name, err.message);
    for (size_t i = 0; i < model->count; i++)
        if (edges[i].source != model->edges[i].source || edges[i].target != model->edges[i].target)
            ck_abort_msg("%s: edge %zu is %u-%u, not %u-%u", model->name, i, edges[i].source,
                         edges[i].target, model->edges[i].source, model->edges[i].target);
    free(edges);
}

struct update_cost batch_cost(struct engine *engine, struct graph *graph, const struct batch *batch)
{
    struct update_job job = {.deletes.count = batch->deletes.count,
                             .inserts.count = batch->inserts.count,
                             .vertices = batch->vertices,
                             .counts_triangles = batch->counts_triangles};
    struct update_cost cost = engine->ops->update_bytes(engine, graph, &job);
    if (cost.least > cost.most)
        ck_abort_msg("the least is %" PRIu64 ", but the most %" PRIu64, cost.least, cost.most);
    return cost;
}

static void check_triangles(const struct sample *before, const struct sample *after,
                            const struct update_job *job)
{
    uint64_t common = common_triangles(before, after);
    expect_equal(after, "triangles_lost", job->triangles_lost, model_triangles(before) - common);
    expect_equal(after, "triangles_gained", job->triangles_gained, model_triangles(after) - common);
}

static bool has_undirected_index(const struct graph *graph)
{
    for (const struct index_slot *slot = graph->indexes.slots; slot; slot = slot->next)
        if (slot->index && strcmp(slot->type->name, "undirected") == 0)
            return true;
    return false;
}

bool try_update(struct stream *stream, const struct version *old, const struct batch *batch,
                struct attempt *attempt, struct version *next)
{
    struct batch_blocks blocks;
    struct update_job job = batch_job(batch, &blocks);
    job.allowed_bytes = attempt->allowed_bytes ? attempt->allowed_bytes
                                               : batch_cost(stream->engine, old->graph, batch).most;
    bool had_index = has_undirected_index(old->graph);
    struct graph *graph = stream->engine->ops->update(stream, old->graph, &job, &attempt->err);
    attempt->needed_bytes = job.needed_bytes;
    if (graph || !attempt->allowed_bytes)
        expect_equal(&old->model, "needed_bytes", job.needed_bytes, 0);
    if (!graph)
        return false;

    struct outcome outcome = outcome_of(&old->model, batch);
    *next = (struct version){graph, outcome.model};
    expect_equal(&next->model, "is_updated", graph->is_updated, true);
    expect_equal(&next->model, "deleted", job.deleted, outcome.deleted);
    expect_equal(&next->model, "inserted", job.inserted, outcome.inserted);
    check_version(stream, next);
    if (batch->counts_triangles)
        check_triangles(&old->model, &next->model, &job);
    if (had_index && !has_undirected_index(graph))
        ck_abort_msg("%s: the undirected index was not handed on", old->model.name);
    return true;
}

struct version version_after(struct rig *rig, const struct version *old, struct batch batch)
{
    struct attempt attempt = {0};
    struct version next = {0};
    if (!try_update(rig->stream, old, &batch, &attempt, &next))
        ck_abort_msg("%s: %s", old->model.name, attempt.err.message);
    batch_free(&batch);
    return next;
}

void version_advance(struct rig *rig, struct version *version, struct batch batch)
{
    struct version next = version_after(rig, version, batch);
    version_close(rig->engine, version);
    *version = next;
}

void check_all_returned(struct rig *rig, struct engine_memory start)
{
    struct engine_memory now = rig->ops->memory(rig->engine);
    ck_assert_uint_eq(now.used, start.used);
    ck_assert_uint_eq(now.blocks, start.blocks);
    ck_assert_uint_eq(now.heap_used, start.heap_used);
    ck_assert_uint_eq(now.heap_reserved, start.heap_reserved);
    ck_assert_uint_eq(now.heap_stranded, start.heap_stranded);
}
