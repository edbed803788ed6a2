/* An update first plans, in memory that depends only on the size of the batch, and then builds what
 * its allowance pays for. It never writes to anything that the old version can reach. */
#include "cpu/update/update.h"

#include "cpu/graph/undirected.h"
#include "cpu/update/live_triangles.h"
#include "cpu/update/revision.h"

/* A directed graph's undirected index is revised beside its own lists. */
enum { OWN, UNDIRECTED, MOST_REVISIONS };

struct plan {
    int count;
    struct revision revisions[MOST_REVISIONS];
    enum revision_way ways[MOST_REVISIONS];
    struct arrays arrays;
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
    uint64_t folding = graph_header_bytes() + folded_bytes(job->vertices, 2 * most_edges);
    if (base->directed) {
        cost = index_costs_joined(cost, planning_cost(tuning, edges, job->vertices));
        folding += undirected_index_header_bytes() + folded_bytes(job->vertices, most_edges);
    }
    if (job->counts_triangles)
        cost = index_costs_joined(cost, undirected_index_cost(tuning, graph));
    return (struct update_cost){index_cost_peak(cost, 0), index_cost_peak(cost, folding)};
}

static bool plan_revisions(struct call *call, struct cpu_graph *graph, const struct update_job *job,
                           struct plan *plan)
{
    bool directed = graph->base.directed;
    const struct adjacency *undirected =
        job->counts_triangles ? undirected_index_get(call, graph) : undirected_index_peek(graph);
    struct revision *own = &plan->revisions[OWN], *index = &plan->revisions[UNDIRECTED];
    *own = (struct revision){&graph->lists, .vertices = job->vertices};
    *index = (struct revision){undirected, .vertices = job->vertices};
    plan->count = directed && undirected ? MOST_REVISIONS : 1;
    if (!changes_of_batch(call, &plan->arrays, own->old, directed, job, &own->changes) ||
        !revision_plan(call, &plan->arrays, own))
        return false;
    return plan->count == 1 ||
           (changes_without_direction(call, &plan->arrays, own->old, &own->changes, index->old,
                                      &index->changes) &&
            revision_plan(call, &plan->arrays, index));
}

static enum revision_way cheaper_way(const struct revision *revision)
{
    return revision->bytes[BY_FOLDING] < revision->bytes[ON_THE_HEAP] ? BY_FOLDING : ON_THE_HEAP;
}

/* Starts from the cheaper ways, and takes each preferred one that the rest of the allowance buys.
 */
static bool choose_ways(struct call *call, struct update_job *job, struct plan *plan)
{
    uint64_t bytes = call->held_bytes + graph_header_bytes() +
                     (plan->count > UNDIRECTED ? undirected_index_header_bytes() : 0);
    for (int i = 0; i < plan->count; i++) {
        plan->ways[i] = cheaper_way(&plan->revisions[i]);
        bytes += plan->revisions[i].bytes[plan->ways[i]];
    }
    if (bytes > job->allowed_bytes) {
        job->needed_bytes = bytes;
        return error_over_budget(call->err, "this update", bytes, job->allowed_bytes);
    }
    for (int i = 0; i < plan->count; i++) {
        const struct revision *revision = &plan->revisions[i];
        uint64_t extra = revision->bytes[revision->preferred] - revision->bytes[plan->ways[i]];
        if (extra <= job->allowed_bytes - bytes) {
            plan->ways[i] = revision->preferred;
            bytes += extra;
        }
    }
    return true;
}

static struct cpu_graph *build_version(struct call *call, const struct plan *plan, bool directed,
                                       struct update_job *job)
{
    struct adjacency lists[MOST_REVISIONS] = {0};
    for (int i = 0; i < plan->count; i++)
        lists[i] = revision_apply(call, &plan->revisions[i], plan->ways[i]);
    const struct revision *last = &plan->revisions[plan->count - 1];
    if (job->counts_triangles)
        live_triangles_count(call, last->old, &lists[plan->count - 1], &last->changes, job);

    struct cpu_graph *next = graph_of_lists(call, &lists[OWN], directed);
    if (next && plan->count > UNDIRECTED &&
        !undirected_index_give(call, next, &lists[UNDIRECTED])) {
        graph_discard(call, next);
        next = NULL;
    }
    adjacency_release(call, &lists[UNDIRECTED]);
    return next;
}

struct graph *cpu_update(struct stream *stream, struct graph *graph, struct update_job *job,
                         struct error *err)
{
    struct call call = call_on(stream, err);
    control_report(call.control, "updating", 0, 0);
    job->deleted = job->inserted = job->triangles_lost = job->triangles_gained = 0;
    job->needed_bytes = 0;

    /* It can have grown since the caller asked, if the graph has lost its indexes. */
    uint64_t least = cpu_update_bytes(stream->engine, graph, job).least;
    if (least > job->allowed_bytes) {
        job->needed_bytes = least;
        error_over_budget(err, "this update", least, job->allowed_bytes);
        return NULL;
    }

    struct plan plan = {0};
    struct cpu_graph *next = NULL;
    if (plan_revisions(&call, (struct cpu_graph *)graph, job, &plan) &&
        choose_ways(&call, job, &plan))
        next = build_version(&call, &plan, graph->directed, job);
    arrays_free(&call, &plan.arrays);
    if (!next)
        return NULL;

    job->deleted = plan.revisions[OWN].changes.deleted >> !graph->directed;
    job->inserted = plan.revisions[OWN].changes.inserted >> !graph->directed;
    next->base.loops_dropped = graph->loops_dropped;
    next->base.repeats_merged = graph->repeats_merged;
    next->base.is_updated = true;
    return &next->base;
}
