#include "graph/out_of_core/jobs.h"

#include "graph/out_of_core/copy.h"
#include "graph/out_of_core/wrapper.h"
#include "runtime/arithmetic.h"

/* Every job that can run in blocks must still fit beside the graph. */
uint64_t room_for_resident(struct engine *engine, const struct graph_image *sizes)
{
    const struct residency *residency = residency_of(engine);
    uint64_t csr = residency->inner->from_image_bytes(engine, sizes);
    uint64_t room = divide_up(csr, MOST_RESIDENT_PARTS) * ROOM_PARTS;
    struct out_of_core_graph stand_in =
        out_of_core_graph_of(sizes, residency->host_memory, residency->room / ROOM_PARTS);
    for (int job = 0; job < engine->job_count; job++)
        room =
            larger(room, csr + out_of_core_bytes(engine, job_args_plainest(job, &stand_in.base)));
    return room;
}

/* For an out-of-core graph, this is a budget under which it would be resident beside the job. */
static uint64_t resident_bytes(struct engine *engine, job_cost *cost, const struct job_args *args)
{
    if (!args->graph || !args->graph->is_out_of_core)
        return cost(engine, args);
    const struct graph_image *image = out_of_core_peek(args->graph)->image;
    uint64_t with_job = residency_of(engine)->inner->from_image_bytes(engine, image) +
                        engine->out_of_core->resident_bytes(engine, image, cost, *args);
    return STREAMS_BYTES + larger(with_job, room_for_resident(engine, image));
}

static bool check_resident(struct engine *engine, job_cost *cost, const struct job_args *args,
                           struct error *err)
{
    return !args->graph || !args->graph->is_out_of_core ||
           error_over_budget(err, "this job, with its graph on the engine,",
                             resident_bytes(engine, cost, args), residency_of(engine)->room);
}

static bool runs_in_blocks(struct engine *engine, const struct job_args *args)
{
    const struct residency *residency = residency_of(engine);
    const struct graph *graph = args->graph;
    if (!graph || args->needs_resident_graph || !engine->jobs[args->job].out_of_core)
        return false;
    if (graph->is_out_of_core)
        return true;
    uint64_t resident = engine_job_bytes(engine, args);
    return graph->bytes + resident > residency->room &&
           working_bytes_beside(residency, graph->bytes) &&
           out_of_core_bytes(engine, *args) < resident;
}

bool any_job_runs_in_blocks(struct engine *engine, struct graph *graph)
{
    for (int job = 0; job < engine->job_count; job++) {
        struct job_args plainest = job_args_plainest(job, graph);
        if (runs_in_blocks(engine, &plainest))
            return true;
    }
    return false;
}

static uint64_t bytes(struct engine *engine, const struct job_args *args)
{
    return runs_in_blocks(engine, args) ? out_of_core_bytes(engine, *args)
                                        : resident_bytes(engine, engine_job_bytes, args);
}

static struct run *open_job(struct stream *stream, const struct job_args *args, struct error *err)
{
    if (!runs_in_blocks(stream->engine, args))
        return check_resident(stream->engine, engine_job_bytes, args, err)
                   ? engine_job_open(stream, args, err)
                   : NULL;
    struct job_args in_blocks = *args;
    in_blocks.graph = (struct graph *)out_of_core_get(stream, args->graph, NULL, err);
    in_blocks.is_out_of_core = true;
    return in_blocks.graph ? engine_job_open(stream, &in_blocks, err) : NULL;
}

/* It is known only in the course of an update whether that needs `most`. */
static uint64_t update_cost(struct engine *engine, const struct job_args *args)
{
    return residency_of(engine)->inner->update_bytes(engine, args->graph, args->query).most;
}

static struct update_cost update_bytes(struct engine *engine, struct graph *graph,
                                       const struct update_job *job)
{
    if (!graph->is_out_of_core)
        return residency_of(engine)->inner->update_bytes(engine, graph, job);
    uint64_t most =
        resident_bytes(engine, update_cost, &(struct job_args){.graph = graph, (void *)job});
    return (struct update_cost){most, most};
}

static struct graph *update(struct stream *stream, struct graph *graph, struct update_job *job,
                            struct error *err)
{
    return check_resident(stream->engine, update_cost, &(struct job_args){.graph = graph, job}, err)
               ? residency_of(stream->engine)->inner->update(stream, graph, job, err)
               : NULL;
}

void wrap_jobs(struct engine_ops *ops)
{
    ops->update_bytes = update_bytes;
    ops->update = update;
    ops->job_bytes = bytes;
    ops->job_open = open_job;
}
