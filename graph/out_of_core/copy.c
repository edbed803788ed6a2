#include "graph/out_of_core/copy.h"

#include "graph/out_of_core/wrapper.h"
#include "runtime/counted.h"

static const struct index_type copy_index = {"out-of-core copy", .is_in_host_memory = true};

struct out_of_core_copy {
    struct index base;
    struct out_of_core_graph *graph;
};

struct copy_order {
    struct stream *stream;
    const struct graph *graph;
    const struct graph_image *image;
};

struct out_of_core_graph *out_of_core_peek(const struct graph *graph)
{
    if (graph->is_out_of_core)
        return (struct out_of_core_graph *)graph;
    struct index *index = indexes_peek(&graph->indexes, &copy_index, 0);
    return index ? ((struct out_of_core_copy *)index)->graph : NULL;
}

static struct graph_image sizes_of(const struct graph *graph)
{
    return (struct graph_image){.vertices = graph->vertices,
                                .directed = graph->directed,
                                .arcs = graph->edges * (graph->directed ? 1 : 2)};
}

static void free_copy(struct engine *engine, struct index *index)
{
    out_of_core_graph_free(engine, ((struct out_of_core_copy *)index)->graph);
    counted_free(index);
}

static struct graph_image *image_for(const struct copy_order *order, struct error *err)
{
    if (order->image)
        return graph_image_hold(order->image);
    const struct residency *residency = residency_of(order->stream->engine);
    struct graph_image sizes = sizes_of(order->graph);
    if (!budget_check(residency->host_memory, graph_image_bytes(sizes.vertices, sizes.arcs),
                      "running this job from a copy of the graph in host memory", err))
        return NULL;
    return residency->inner->to_image(order->stream, order->graph, residency->host_memory, err);
}

static struct index *make_copy(void *context, struct error *err)
{
    const struct copy_order *order = context;
    const struct residency *residency = residency_of(order->stream->engine);
    struct out_of_core_copy *copy = counted_alloc(residency->host_memory, sizeof *copy, err);
    struct graph_image *image = copy ? image_for(order, err) : NULL;
    uint64_t working_bytes = working_bytes_beside(residency, order->graph->bytes);
    if (!image ||
        !(copy->graph = out_of_core_graph_new(image, residency->host_memory, working_bytes, err))) {
        counted_free(copy);
        return NULL;
    }
    copy->base.free = free_copy;
    return &copy->base;
}

struct out_of_core_graph *out_of_core_get(struct stream *stream, struct graph *graph,
                                          const struct graph_image *image, struct error *err)
{
    struct copy_order order = {stream, graph, image};
    struct control *control = stream->control;
    double transfer_ms = control->transfer_ms;
    bool is_there = graph->is_out_of_core ||
                    indexes_get(&graph->indexes, &copy_index, 0, make_copy, &order, control, err);
    control->prepare_ms -= control->transfer_ms - transfer_ms; /* Or it would count twice. */
    return is_there ? out_of_core_peek(graph) : NULL;
}

uint64_t out_of_core_bytes(struct engine *engine, struct job_args args)
{
    const struct residency *residency = residency_of(engine);
    struct graph_image sizes = sizes_of(args.graph);
    struct out_of_core_graph stand_in = out_of_core_graph_of(
        &sizes, residency->host_memory, working_bytes_beside(residency, args.graph->bytes));
    struct out_of_core_graph *made = out_of_core_peek(args.graph);
    args.graph = made ? &made->base : &stand_in.base;
    args.is_out_of_core = true;
    return engine_job_bytes(engine, &args);
}
