#include "cpu/out_of_core/out_of_core.h"

#include "cpu/graph/graph.h"
#include "cpu/out_of_core/build.h"
#include "cpu/out_of_core/twin.h"
#include "cpu/pagerank/pagerank.h"
#include "cpu/triangles/triangles.h"
#include "runtime/counted.h"

/* The image as a graph of a twin engine, which has that graph's indexes. */
struct view {
    struct index base;
    struct cpu_engine twin;
    struct cpu_graph graph;
};

/* Its base is a copy of that of the twin's run. */
struct twin_run {
    union {
        struct triangle_run count;
        struct pagerank_run scoring;
    } base;
    struct view *view;
    void *own;
};

struct view_order {
    struct engine *engine;
    const struct out_of_core_graph *graph;
};

static struct cpu_graph graph_over(const struct graph_image *image, uint32_t longest)
{
    struct csr lists = {image->vertices, longest, image->arcs, image->offsets, image->neighbours};
    return (struct cpu_graph){.base = graph_of_sizes(image), .lists = adjacency_over(&lists)};
}

static uint64_t resident_bytes(struct engine *engine, const struct graph_image *image,
                               job_cost *cost, const void *job)
{
    struct cpu_graph stand_in = graph_over(image, smaller(image->vertices, image->arcs));
    return cost(engine, &stand_in.base, job);
}

static void free_view(struct engine *engine, struct index *index)
{
    (void)engine;
    struct view *view = (struct view *)index;
    indexes_destroy(&view->graph.base.indexes, &view->twin.base);
    counted_free(view);
}

static struct index *make_view(void *context, struct error *err)
{
    const struct view_order *order = context;
    const struct graph_image *image = order->graph->image;
    struct view *view = counted_alloc(order->graph->host_memory, sizeof *view, err);
    if (!view)
        return NULL;
    uint64_t longest = 0;
    for (uint32_t vertex = 0; vertex < image->vertices; vertex++)
        longest = larger(longest, image->offsets[vertex + 1] - image->offsets[vertex]);
    *view = (struct view){{.free = free_view},
                          twin_of(order->engine, order->graph->host_memory),
                          graph_over(image, longest)};
    indexes_init(&view->graph.base.indexes);
    return &view->base;
}

static struct view *view_get(struct stream *stream, struct graph *graph,
                             const struct index_type *type, struct error *err)
{
    struct view_order order = {stream->engine, (struct out_of_core_graph *)graph};
    return (struct view *)indexes_get(&graph->indexes, type, 0, make_view, &order, stream->control,
                                      err);
}

/* Refuses a job of so many bytes before it has done any work. */
static struct twin_run *run_new(struct view *view, uint64_t bytes, struct error *err)
{
    struct budget *host_memory = view->twin.allocator.budget.whole;
    struct twin_run *run = budget_check(host_memory, bytes, "running this job in host memory", err)
                               ? counted_alloc(host_memory, sizeof *run, err)
                               : NULL;
    if (run)
        run->view = view;
    return run;
}

static struct triangle_run *mirror_count(struct twin_run *run)
{
    run->base.count = *(struct triangle_run *)run->own;
    run->base.count.is_out_of_core = true;
    return &run->base.count;
}

static struct triangle_run *triangles_prepare(struct stream *stream, struct graph *graph,
                                              const struct triangle_query *query, struct error *err)
{
    struct view *view = view_get(stream, graph, &triangle_blocks_index, err);
    if (!view)
        return NULL;
    struct stream twin = stream_on(&view->twin, stream);
    struct twin_run *run =
        run_new(view, cpu_triangles_bytes(twin.engine, &view->graph.base, query), err);
    if (run && (run->own = cpu_triangles_prepare(&twin, &view->graph.base, query, err)))
        return mirror_count(run);
    counted_free(run);
    return NULL;
}

static bool triangles_run(struct stream *stream, struct triangle_run *base, uint64_t *next,
                          uint64_t end, struct error *err)
{
    struct twin_run *run = (struct twin_run *)base;
    struct stream twin = stream_on(&run->view->twin, stream);
    bool ok = cpu_triangles_run(&twin, run->own, next, end, err);
    mirror_count(run);
    return ok;
}

static void triangles_free(struct stream *stream, struct triangle_run *base)
{
    struct twin_run *run = (struct twin_run *)base;
    struct stream twin = stream_on(&run->view->twin, stream);
    cpu_triangles_free(&twin, run->own);
    counted_free(run);
}

static struct pagerank_run *mirror_scoring(struct twin_run *run)
{
    run->base.scoring = *(struct pagerank_run *)run->own;
    run->base.scoring.is_out_of_core = true;
    return &run->base.scoring;
}

static struct pagerank_run *pagerank_prepare(struct stream *stream, struct graph *graph,
                                             const struct pagerank_query *query, struct error *err)
{
    struct view *view = view_get(stream, graph, &pull_blocks_index, err);
    if (!view)
        return NULL;
    struct stream twin = stream_on(&view->twin, stream);
    struct twin_run *run =
        run_new(view, cpu_pagerank_bytes(twin.engine, &view->graph.base, query), err);
    if (run && (run->own = cpu_pagerank_prepare(&twin, &view->graph.base, query, err)))
        return mirror_scoring(run);
    counted_free(run);
    return NULL;
}

static bool pagerank_run(struct stream *stream, struct pagerank_run *base, struct error *err)
{
    struct twin_run *run = (struct twin_run *)base;
    struct stream twin = stream_on(&run->view->twin, stream);
    bool ok = cpu_pagerank_run(&twin, run->own, err);
    mirror_scoring(run);
    return ok;
}

static bool pagerank_rows(struct stream *stream, struct pagerank_run *base,
                          struct pagerank_rows *rows, struct error *err)
{
    struct twin_run *run = (struct twin_run *)base;
    struct stream twin = stream_on(&run->view->twin, stream);
    return cpu_pagerank_rows(&twin, run->own, rows, err);
}

static void pagerank_free(struct stream *stream, struct pagerank_run *base)
{
    struct twin_run *run = (struct twin_run *)base;
    struct stream twin = stream_on(&run->view->twin, stream);
    cpu_pagerank_free(&twin, run->own);
    counted_free(run);
}

/* Nothing here takes any of the engine's memory. */

static uint64_t build_bytes(struct engine *engine, const struct out_of_core_build *build)
{
    (void)engine, (void)build;
    return 0;
}

static uint64_t triangles_bytes(struct engine *engine, struct graph *graph,
                                const struct triangle_query *query)
{
    (void)engine, (void)graph, (void)query;
    return 0;
}

static uint64_t pagerank_bytes(struct engine *engine, struct graph *graph,
                               const struct pagerank_query *query)
{
    (void)engine, (void)graph, (void)query;
    return 0;
}

const struct out_of_core_ops cpu_out_of_core_ops = {
    .resident_bytes = resident_bytes,
    .build_bytes = build_bytes,
    .build = cpu_out_of_core_build,
    .triangles_bytes = triangles_bytes,
    .triangles_prepare = triangles_prepare,
    .triangles_run = triangles_run,
    .triangles_free = triangles_free,
    .pagerank_bytes = pagerank_bytes,
    .pagerank_prepare = pagerank_prepare,
    .pagerank_run = pagerank_run,
    .pagerank_rows = pagerank_rows,
    .pagerank_free = pagerank_free,
};
