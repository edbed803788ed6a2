#include "graph/out_of_core/resident_jobs.h"

#include "graph/out_of_core/graphs.h"
#include "graph/out_of_core/wrapper.h"

uint64_t resident_job_bytes(struct engine *engine, const struct graph *graph, job_cost *cost,
                            const void *job)
{
    if (!graph || !graph->is_out_of_core)
        return cost(engine, (struct graph *)graph, job);
    const struct graph_image *image = ((const struct out_of_core_graph *)graph)->image;
    uint64_t lists = residency_of(engine)->inner->restore_bytes(engine, image);
    uint64_t with_job = lists + engine->out_of_core->resident_bytes(engine, image, cost, job);
    uint64_t resident = room_for_resident(engine, image);
    return STREAMS_BYTES + (with_job > resident ? with_job : resident);
}

bool check_resident(struct engine *engine, const struct graph *graph, job_cost *cost,
                    const void *job, struct error *err)
{
    return !graph || !graph->is_out_of_core ||
           error_over_budget(err, "this job, with its graph on the engine,",
                             resident_job_bytes(engine, graph, cost, job),
                             residency_of(engine)->room);
}

/* It is known only in the course of an update whether that needs `most`. */
static uint64_t update_cost(struct engine *engine, struct graph *graph, const void *job)
{
    return residency_of(engine)->inner->update_bytes(engine, graph, job).most;
}

static struct update_cost update_bytes(struct engine *engine, struct graph *graph,
                                       const struct update_job *job)
{
    if (!graph->is_out_of_core)
        return residency_of(engine)->inner->update_bytes(engine, graph, job);
    uint64_t bytes = resident_job_bytes(engine, graph, update_cost, job);
    return (struct update_cost){bytes, bytes};
}

static struct graph *update(struct stream *stream, struct graph *graph, struct update_job *job,
                            struct error *err)
{
    return check_resident(stream->engine, graph, update_cost, job, err)
               ? residency_of(stream->engine)->inner->update(stream, graph, job, err)
               : NULL;
}

static uint64_t match_cost(struct engine *engine, struct graph *graph, const void *query)
{
    return residency_of(engine)->inner->match_bytes(engine, graph, query);
}

static uint64_t match_bytes(struct engine *engine, struct graph *graph,
                            const struct match_query *query)
{
    return resident_job_bytes(engine, graph, match_cost, query);
}

static struct match_run *match_prepare(struct stream *stream, struct graph *graph,
                                       const struct match_query *query, struct error *err)
{
    return check_resident(stream->engine, graph, match_cost, query, err)
               ? residency_of(stream->engine)->inner->match_prepare(stream, graph, query, err)
               : NULL;
}

static uint64_t lists_cost(struct engine *engine, struct graph *graph, const void *job)
{
    struct list_job on_graph = *(const struct list_job *)job;
    on_graph.graph = graph;
    return residency_of(engine)->inner->rank_lists_bytes(engine, &on_graph);
}

static uint64_t rank_lists_bytes(struct engine *engine, const struct list_job *job)
{
    return resident_job_bytes(engine, job->graph, lists_cost, job);
}

static bool rank_lists(struct stream *stream, struct list_job *job, struct error *err)
{
    return check_resident(stream->engine, job->graph, lists_cost, job, err) &&
           residency_of(stream->engine)->inner->rank_lists(stream, job, err);
}

static uint64_t tree_cost(struct engine *engine, struct graph *graph, const void *job)
{
    (void)job;
    return residency_of(engine)->inner->rank_tree_bytes(engine, graph);
}

static uint64_t rank_tree_bytes(struct engine *engine, struct graph *graph)
{
    return resident_job_bytes(engine, graph, tree_cost, NULL);
}

static bool rank_tree(struct stream *stream, struct graph *graph, struct tree_job *job,
                      struct error *err)
{
    return check_resident(stream->engine, graph, tree_cost, NULL, err) &&
           residency_of(stream->engine)->inner->rank_tree(stream, graph, job, err);
}

void wrap_resident_jobs(struct engine_ops *ops)
{
    ops->update_bytes = update_bytes;
    ops->update = update;
    ops->match_bytes = match_bytes;
    ops->match_prepare = match_prepare;
    ops->rank_lists_bytes = rank_lists_bytes;
    ops->rank_lists = rank_lists;
    ops->rank_tree_bytes = rank_tree_bytes;
    ops->rank_tree = rank_tree;
}
