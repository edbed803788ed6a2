#include "cpu/out_of_core/out_of_core.h"

#include "cpu/graph/graph.h"
#include "cpu/out_of_core/build.h"
#include "cpu/out_of_core/twin.h"
#include "cpu/runtime/arithmetic.h"
#include "runtime/counted.h"

/* The image as a graph of a twin engine, with the indexes that one job has made of it. */
struct view {
    struct index base;
    struct cpu_engine twin;
    struct cpu_graph graph;
    const struct job_impl *impl; /* That job's resident one. */
};

struct view_order {
    struct engine *engine;
    const struct out_of_core_graph *graph;
    int job;
};

static struct cpu_graph graph_over(const struct graph_image *image, uint32_t longest)
{
    struct csr lists = {image->vertices, longest, image->arcs, image->offsets, image->neighbours};
    return (struct cpu_graph){.base = graph_of_sizes(image), .lists = adjacency_over(&lists)};
}

static uint64_t resident_bytes(struct engine *engine, const struct graph_image *image,
                               job_cost *cost, struct job_args args)
{
    struct cpu_graph stand_in = graph_over(image, smaller(image->vertices, image->arcs));
    args.graph = &stand_in.base;
    return cost(engine, &args);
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
                          graph_over(image, longest),
                          order->engine->jobs[order->job].resident};
    indexes_init(&view->graph.base.indexes);
    return &view->base;
}

static struct run *open_on_twin(struct stream *stream, const struct job_args *args,
                                struct error *err)
{
    struct view_order order = {stream->engine, (struct out_of_core_graph *)args->graph, args->job};
    struct view *view = (struct view *)indexes_get(&args->graph->indexes, &blocks_index, args->job,
                                                   make_view, &order, stream->control, err);
    if (!view)
        return NULL;
    struct stream twin = stream_on(&view->twin, stream);
    struct job_args on_view = *args;
    on_view.graph = &view->graph.base;
    struct run *run =
        budget_check(order.graph->host_memory, view->impl->bytes(twin.engine, &on_view),
                     "running this job in host memory", err)
            ? view->impl->open(&twin, &on_view, err)
            : NULL;
    if (run)
        run->context = view;
    return run;
}

/* Calls the resident implementation's `function` on the run's twin. */
#define ON_TWIN(stream, run, function, ...)                                                        \
    ((struct view *)(run)->context)                                                                \
        ->impl->function(&(struct stream){&((struct view *)(run)->context)->twin.base,             \
                                          (stream)->control, (stream)->peers},                     \
                         __VA_ARGS__)

static bool step(struct stream *stream, struct run *run, struct chunk *rows, struct error *err)
{
    return ON_TWIN(stream, run, step, run, rows, err);
}

static bool fill_rows(struct stream *stream, struct run *run, struct chunk *rows, struct error *err)
{
    return ON_TWIN(stream, run, rows, run, rows, err);
}

static void close_run(struct stream *stream, struct run *run)
{
    ON_TWIN(stream, run, close, run);
}

static bool take(struct stream *stream, struct run *run, const struct job_piece *piece,
                 struct error *err)
{
    return ON_TWIN(stream, run, take, run, piece, err);
}

static bool split(struct stream *stream, struct run *run, struct job_piece *piece,
                  struct error *err)
{
    return ON_TWIN(stream, run, split, run, piece, err);
}

static bool merge(struct stream *stream, struct run *run, struct error *err)
{
    return ON_TWIN(stream, run, merge, run, err);
}

/* Nothing here takes any of the engine's memory. */

static uint64_t build_bytes(struct engine *engine, const struct out_of_core_build *build)
{
    (void)engine, (void)build;
    return 0;
}

static uint64_t no_bytes(struct engine *engine, const struct job_args *args)
{
    (void)engine, (void)args;
    return 0;
}

const struct out_of_core_ops cpu_out_of_core_ops = {resident_bytes, build_bytes,
                                                    cpu_out_of_core_build};

const struct job_impl cpu_out_of_core_job = {
    no_bytes, .open = open_on_twin, step, fill_rows, close_run, take, split, merge};
