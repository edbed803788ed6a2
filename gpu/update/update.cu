/* The steps of an update (graph/update.h). */
#include "gpu/update/update.cuh"

#include "gpu/graph/undirected.cuh"
#include "gpu/update/apply.cuh"
#include "gpu/update/inheritance.cuh"
#include "gpu/update/rewrite.cuh"
#include "gpu/update/triangles.cuh"

/* For one adjacency, without the new version. */
static uint64_t working_bytes(uint64_t arcs)
{
    return changes_bytes(arcs) + larger(layout_bytes(arcs), changed_triangles_bytes(arcs));
}

struct update_cost gpu_update_bytes(struct engine *base, struct graph *graph,
                                    const struct update_job *job)
{
    uint64_t edges = job->deletes.count + job->inserts.count;
    uint64_t most_edges = graph->edges + job->inserts.count;
    const struct tuning *tuning = &((struct gpu_engine *)base)->tuning;
    uint64_t least = working_bytes(2 * edges) + inheritance_bytes(tuning, graph, edges),
             compaction = compaction_bytes(job->vertices, 2 * most_edges);
    if (graph->directed) {
        /* Another job may build the undirected index before this one starts, so it always has room.
         */
        least += working_bytes(edges);
        compaction += compaction_bytes(job->vertices, most_edges);
        if (job->counts_triangles)
            least += undirected_get_bytes(tuning, graph);
    }
    return {least, least + compaction};
}

struct gpu_updating {
    struct update base;
    struct gpu_stream *stream;
    struct gpu_version *old[UPDATE_TARGETS], *next[UPDATE_TARGETS];
    struct changes changes; /* Of the target that was planned last. */
    struct arrays scratch;
    struct inheritance *inheritance;
    uint64_t *log; /* Its room for this batch. */
    uint64_t held; /* By the job, once the old version had its index. */
};

static bool begin(struct update *update, bool needs_undirected)
{
    struct gpu_updating *self = (struct gpu_updating *)update;
    self->old[OWN_ADJACENCY] = ((struct gpu_graph *)update->old)->version;
    self->old[UNDIRECTED_INDEX] =
        needs_undirected ? undirected_get(self->stream, update->old) : undirected_peek(update->old);
    self->held = control_held(self->stream->base.control);
    stream_hurry(self->stream, true);
    self->inheritance =
        inheritance_begin(self->stream, update->old,
                          update->job->deletes.count + update->job->inserts.count, &self->log);
    return self->old[UNDIRECTED_INDEX];
}

static bool plan(struct update *update, enum update_target target, struct revision_plan *planned)
{
    struct gpu_updating *self = (struct gpu_updating *)update;
    const struct adjacency &old = self->old[target]->lists;
    const struct changes &changes = self->changes =
        target == OWN_ADJACENCY
            ? changes_of_batch(self->stream, old, update->job, self->log, &self->scratch)
            : changes_without_direction(self->stream, self->changes,
                                        self->next[OWN_ADJACENCY]->lists, old, &self->scratch);
    uint32_t vertices = update->job->vertices;
    uint64_t arcs = arcs_after(old, changes);
    uint64_t later = target < update->last ? working_bytes(2 * (uint64_t)changes.count) : 0;
    *planned = {changes.deletes + changes.renewals, changes.inserts + changes.renewals,
                csr_bytes(vertices, arcs), compaction_bytes(vertices, arcs),
                layout_bytes(changes.count) + later};
    return !self->stream->failed;
}

static enum heap_outcome revise_in_heap(struct update *update, enum update_target target,
                                        uint64_t room, struct heap_quota quota, uint64_t *enough)
{
    struct gpu_updating *self = (struct gpu_updating *)update;
    self->next[target] = continue_in_heap(self->stream, self->old[target], self->changes,
                                          update->job->vertices, room, quota, enough);
    return self->next[target] ? HEAP_REVISED : self->stream->failed ? HEAP_FAILED : HEAP_DECLINED;
}

static bool compact(struct update *update, enum update_target target)
{
    struct gpu_updating *self = (struct gpu_updating *)update;
    self->next[target] = compact_version(self->stream, self->old[target]->lists, self->changes,
                                         update->job->vertices);
    return self->next[target];
}

static void count_triangles(struct update *update, enum update_target target)
{
    struct gpu_updating *self = (struct gpu_updating *)update;
    struct gpu_stream *stream = self->stream;
    struct changed_triangles changed =
        changed_triangles_plan(stream, self->next[target]->lists, self->changes, &self->scratch);
    uint64_t net = 0;
    for (uint64_t next = 0; next < changed.tasks && !stream->failed;) {
        control_report(stream->base.control, "counting", next, changed.tasks);
        struct slice_result result = changed_triangles_run(stream, changed, next, changed.tasks);
        next += result.tasks_done;
        net += result.found;
        stream_hurry(stream, false); /* After one slice, the update loses its priority. */
    }
    update->job->triangles_lost = self->changes.deletes ? stream_read(stream, changed.lost) : 0;
    update->job->triangles_gained = net + update->job->triangles_lost;
}

static struct graph *finish(struct update *update, bool ok)
{
    struct gpu_updating *self = (struct gpu_updating *)update;
    struct gpu_stream *stream = self->stream;
    struct gpu_version *index = self->next[UNDIRECTED_INDEX];
    stream->failed |= !ok;
    arrays_free(stream, &self->scratch);
    stream_hurry(stream, false);
    struct graph *next = graph_of_version(stream, self->next[OWN_ADJACENCY]);
    inheritance_end(stream, self->inheritance, next);
    if (!next) {
        version_free(stream->engine, index);
        forget_held_since(stream, self->held);
        return NULL;
    }
    next->is_updated = true;
    if (!index || undirected_adopt(stream, next, index))
        return next;
    gpu_graph_free(&stream->engine->base, next);
    return NULL;
}

struct graph *gpu_update(struct stream *base, struct graph *graph, struct update_job *job,
                         struct error *err)
{
    static const struct update_steps steps = {begin,           plan,  revise_in_heap, compact,
                                              count_triangles, finish};
    struct gpu_stream *stream = stream_begin(base, err);
    struct gpu_updating self = {{&steps, graph, graph->directed, job,
                                 gpu_update_bytes(base->engine, graph, job).least,
                                 stream->tuning->heap_percent},
                                stream};
    return update_run(&self.base, base->control, err);
}
