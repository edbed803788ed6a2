#include "graph/out_of_core/block_jobs.h"

#include "graph/out_of_core/copy.h"
#include "graph/out_of_core/resident_jobs.h"
#include "graph/out_of_core/wrapper.h"

/* The two ways to run one kind of job. */
struct costs {
    job_cost *resident, *in_blocks;
};

static bool runs_in_blocks(struct engine *engine, struct graph *graph, struct costs costs,
                           const void *query)
{
    const struct residency *residency = residency_of(engine);
    if (graph->is_out_of_core)
        return true;
    uint64_t resident = costs.resident(engine, graph, query);
    return graph->bytes + resident > residency->room &&
           working_bytes_beside(residency, graph->bytes) &&
           out_of_core_bytes(engine, graph, costs.in_blocks, query) < resident;
}

static uint64_t resident_triangles(struct engine *engine, struct graph *graph, const void *query)
{
    return residency_of(engine)->inner->triangles_bytes(engine, graph, query);
}

static uint64_t triangles_in_blocks(struct engine *engine, struct graph *graph, const void *query)
{
    return engine->out_of_core->triangles_bytes(engine, graph, query);
}

bool counts_in_blocks(struct engine *engine, struct graph *graph,
                      const struct triangle_query *query)
{
    struct costs costs = {resident_triangles, triangles_in_blocks};
    return query->per == PER_GRAPH && runs_in_blocks(engine, graph, costs, query);
}

static uint64_t triangles_bytes(struct engine *engine, struct graph *graph,
                                const struct triangle_query *query)
{
    return counts_in_blocks(engine, graph, query)
               ? out_of_core_bytes(engine, graph, triangles_in_blocks, query)
               : resident_job_bytes(engine, graph, resident_triangles, query);
}

static struct triangle_run *triangles_prepare(struct stream *stream, struct graph *graph,
                                              const struct triangle_query *query, struct error *err)
{
    struct engine *engine = stream->engine;
    if (!counts_in_blocks(engine, graph, query))
        return check_resident(engine, graph, resident_triangles, query, err)
                   ? residency_of(engine)->inner->triangles_prepare(stream, graph, query, err)
                   : NULL;
    struct out_of_core_graph *out_of_core = out_of_core_get(stream, graph, NULL, err);
    struct triangle_run *run =
        out_of_core ? engine->out_of_core->triangles_prepare(stream, &out_of_core->base, query, err)
                    : NULL;
    if (run)
        run->is_out_of_core = true;
    return run;
}

/* Of the out-of-core operations if `run` is one of theirs, and otherwise of the engine's own. */
#define OPERATION(stream, run, name)                                                               \
    ((run)->is_out_of_core ? (stream)->engine->out_of_core->name                                   \
                           : residency_of((stream)->engine)->inner->name)

static bool triangles_run(struct stream *stream, struct triangle_run *run, uint64_t *next,
                          uint64_t end, struct error *err)
{
    return OPERATION(stream, run, triangles_run)(stream, run, next, end, err);
}

static void triangles_free(struct stream *stream, struct triangle_run *run)
{
    OPERATION(stream, run, triangles_free)(stream, run);
}

static uint64_t resident_pagerank(struct engine *engine, struct graph *graph, const void *query)
{
    return residency_of(engine)->inner->pagerank_bytes(engine, graph, query);
}

static uint64_t pagerank_in_blocks(struct engine *engine, struct graph *graph, const void *query)
{
    return engine->out_of_core->pagerank_bytes(engine, graph, query);
}

static bool scores_in_blocks(struct engine *engine, struct graph *graph,
                             const struct pagerank_query *query)
{
    return runs_in_blocks(engine, graph, (struct costs){resident_pagerank, pagerank_in_blocks},
                          query);
}

static uint64_t pagerank_bytes(struct engine *engine, struct graph *graph,
                               const struct pagerank_query *query)
{
    return scores_in_blocks(engine, graph, query)
               ? out_of_core_bytes(engine, graph, pagerank_in_blocks, query)
               : resident_pagerank(engine, graph, query);
}

static struct pagerank_run *pagerank_prepare(struct stream *stream, struct graph *graph,
                                             const struct pagerank_query *query, struct error *err)
{
    struct engine *engine = stream->engine;
    if (!scores_in_blocks(engine, graph, query))
        return residency_of(engine)->inner->pagerank_prepare(stream, graph, query, err);
    struct out_of_core_graph *out_of_core = out_of_core_get(stream, graph, NULL, err);
    struct pagerank_run *run =
        out_of_core ? engine->out_of_core->pagerank_prepare(stream, &out_of_core->base, query, err)
                    : NULL;
    if (run)
        run->is_out_of_core = true;
    return run;
}

static bool pagerank_run(struct stream *stream, struct pagerank_run *run, struct error *err)
{
    return OPERATION(stream, run, pagerank_run)(stream, run, err);
}

static bool pagerank_rows(struct stream *stream, struct pagerank_run *run,
                          struct pagerank_rows *rows, struct error *err)
{
    return OPERATION(stream, run, pagerank_rows)(stream, run, rows, err);
}

static void pagerank_free(struct stream *stream, struct pagerank_run *run)
{
    OPERATION(stream, run, pagerank_free)(stream, run);
}

void wrap_block_jobs(struct engine_ops *ops)
{
    ops->triangles_bytes = triangles_bytes;
    ops->triangles_prepare = triangles_prepare;
    ops->triangles_run = triangles_run;
    ops->triangles_free = triangles_free;
    ops->pagerank_bytes = pagerank_bytes;
    ops->pagerank_prepare = pagerank_prepare;
    ops->pagerank_run = pagerank_run;
    ops->pagerank_rows = pagerank_rows;
    ops->pagerank_free = pagerank_free;
}
