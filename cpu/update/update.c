/* The steps of an update (graph/update.h). Both targets are planned at once, in memory that depends
 * only on the size of the batch, so a refusal comes before anything has been built. */
#include "cpu/update/update.h"

#include "cpu/graph/undirected.h"
#include "cpu/update/live_triangles.h"
#include "cpu/update/revision.h"

struct cpu_updating {
    struct update base;
    struct call call;
    struct revision revisions[UPDATE_TARGETS];
    struct adjacency next[UPDATE_TARGETS];
    struct arrays scratch;
};

static struct index_cost planning_cost(const struct cpu_tuning *tuning, uint64_t arcs,
                                       uint32_t vertices)
{
    struct index_cost cost = changes_cost(tuning, arcs, vertices);
    cost.kept += revision_plan_bytes(arcs, vertices);
    return cost;
}

/* Another job may build the undirected index at any time, so handing it on is always allowed for.
 */
struct update_cost cpu_update_bytes(struct engine *engine, struct graph *base,
                                    const struct update_job *job)
{
    const struct cpu_tuning *tuning = &cpu_engine_of(engine)->tuning;
    const struct cpu_graph *graph = (const struct cpu_graph *)base;
    uint64_t edges = job->deletes.count + job->inserts.count;
    uint64_t most_edges = base->edges + job->inserts.count;
    struct index_cost cost = planning_cost(tuning, 2 * edges, job->vertices);
    uint64_t compaction = graph_header_bytes() + compacted_bytes(job->vertices, 2 * most_edges);
    if (base->directed) {
        cost = index_costs_joined(cost, planning_cost(tuning, edges, job->vertices));
        compaction += undirected_index_header_bytes() + compacted_bytes(job->vertices, most_edges);
    }
    if (job->counts_triangles)
        cost = index_costs_joined(cost, undirected_index_cost(tuning, graph));
    return (struct update_cost){index_cost_peak(cost, 0), index_cost_peak(cost, compaction)};
}

static bool begin(struct update *update, bool needs_undirected)
{
    struct cpu_updating *self = (struct cpu_updating *)update;
    struct cpu_graph *graph = (struct cpu_graph *)update->old;
    const struct adjacency *undirected =
        needs_undirected ? undirected_index_get(&self->call, graph) : undirected_index_peek(graph);
    self->revisions[OWN_ADJACENCY] =
        (struct revision){&graph->lists, .vertices = update->job->vertices};
    self->revisions[UNDIRECTED_INDEX] =
        (struct revision){undirected, .vertices = update->job->vertices};
    return undirected;
}

static bool plan(struct update *update, enum update_target target, struct revision_plan *planned)
{
    struct cpu_updating *self = (struct cpu_updating *)update;
    struct call *call = &self->call;
    struct revision *revision = &self->revisions[target],
                    *index = &self->revisions[UNDIRECTED_INDEX];
    if (target == OWN_ADJACENCY &&
        !(changes_of_batch(call, &self->scratch, revision->old, update->directed, update->job,
                           &revision->changes) &&
          revision_plan(call, &self->scratch, revision)))
        return false;
    uint64_t reserve = graph_header_bytes() +
                       (update->last == UNDIRECTED_INDEX ? undirected_index_header_bytes() : 0);
    if (target < update->last) {
        if (!changes_without_direction(call, &self->scratch, revision->old, &revision->changes,
                                       index->old, &index->changes) ||
            !revision_plan(call, &self->scratch, index))
            return false;
        reserve += smaller(index->bytes_in_heap, index->bytes_compacted);
    }
    *planned =
        (struct revision_plan){revision->changes.deleted, revision->changes.inserted,
                               revision->bytes_compacted, revision->bytes_compacted, reserve};
    return true;
}

static enum heap_outcome revise_in_heap(struct update *update, enum update_target target,
                                        uint64_t room, struct heap_quota quota, uint64_t *enough)
{
    struct cpu_updating *self = (struct cpu_updating *)update;
    const struct revision *revision = &self->revisions[target];
    *enough = revision->bytes_in_heap;
    if (*enough > room || revision->old->base_bytes + revision->heap_bytes >
                              heap_quota_bytes(quota, revision->blocks.reserved))
        return HEAP_DECLINED;
    self->next[target] = revision_in_heap(&self->call, revision);
    return self->call.failed ? HEAP_FAILED : HEAP_REVISED;
}

static bool compact(struct update *update, enum update_target target)
{
    struct cpu_updating *self = (struct cpu_updating *)update;
    self->next[target] = revision_compacted(&self->call, &self->revisions[target]);
    return !self->call.failed;
}

static void count_triangles(struct update *update, enum update_target target)
{
    struct cpu_updating *self = (struct cpu_updating *)update;
    const struct revision *revision = &self->revisions[target];
    live_triangles_count(&self->call, revision->old, &self->next[target], &revision->changes,
                         update->job);
}

static struct graph *finish(struct update *update, bool ok)
{
    struct cpu_updating *self = (struct cpu_updating *)update;
    struct call *call = &self->call;
    call->failed |= !ok;
    struct cpu_graph *next = graph_of_lists(call, &self->next[OWN_ADJACENCY], update->directed);
    if (next && update->last == UNDIRECTED_INDEX &&
        !undirected_index_give(call, next, &self->next[UNDIRECTED_INDEX])) {
        graph_discard(call, next);
        next = NULL;
    }
    if (next)
        next->base.is_updated = true;
    adjacency_release(call, &self->next[UNDIRECTED_INDEX]);
    arrays_free(call, &self->scratch);
    return (struct graph *)next;
}

struct graph *cpu_update(struct stream *stream, struct graph *graph, struct update_job *job,
                         struct error *err)
{
    static const struct update_steps steps = {begin,           plan,  revise_in_heap, compact,
                                              count_triangles, finish};
    struct call call = call_on(stream, err);
    struct cpu_updating self = {{&steps, graph, graph->directed, job,
                                 cpu_update_bytes(stream->engine, graph, job).least,
                                 call.tuning->heap_percent},
                                call};
    return update_run(&self.base, stream->control, err);
}
