#include "graph/out_of_core/graphs.h"

#include "graph/out_of_core/copy.h"
#include "graph/out_of_core/jobs.h"
#include "graph/out_of_core/wrapper.h"
#include "runtime/arithmetic.h"

static bool is_resident(struct engine *engine, const struct graph_image *image)
{
    return room_for_resident(engine, image) <= residency_of(engine)->room;
}

static uint64_t from_image_bytes(struct engine *engine, const struct graph_image *image)
{
    return is_resident(engine, image) ? residency_of(engine)->inner->from_image_bytes(engine, image)
                                      : 0;
}

static struct graph *from_image(struct stream *stream, const struct graph_image *image,
                                struct error *err)
{
    const struct residency *residency = residency_of(stream->engine);
    if (!is_resident(stream->engine, image))
        return (struct graph *)out_of_core_graph_new(graph_image_hold(image),
                                                     residency->host_memory,
                                                     working_bytes_beside(residency, 0), err);
    struct graph *graph = residency->inner->from_image(stream, image, err);
    /* The first such job would only have to fetch the image back. If this fails, it will. */
    if (graph && any_job_runs_in_blocks(stream->engine, graph))
        out_of_core_get(stream, graph, image, &(struct error){0});
    return graph;
}

/* As if no edge were a loop or a repeat. */
static struct graph_image largest_result(const struct out_of_core_build *order)
{
    const struct edge_list *edges = order->edges;
    return edges ? image_bound_of_edges(edges) : image_bound_of_generator(order->generator);
}

static uint64_t direct_bytes(struct engine *engine, const struct out_of_core_build *order)
{
    const struct engine_ops *inner = residency_of(engine)->inner;
    return order->edges ? inner->build_bytes(engine, order->edges)
                        : inner->generate_bytes(engine, order->generator);
}

/* What the host could never hold is left to the engine, whose figure then refuses it at once. */
static bool builds_on_host(struct engine *engine, const struct out_of_core_build *order)
{
    struct graph_image largest = largest_result(order);
    return (direct_bytes(engine, order) > residency_of(engine)->room ||
            !is_resident(engine, &largest)) &&
           graph_image_bytes(largest.vertices, largest.arcs) <= order->host_memory->limit;
}

static uint64_t making_bytes(struct engine *engine, struct out_of_core_build order)
{
    if (!builds_on_host(engine, &order))
        return direct_bytes(engine, &order);
    /* Only the build shows how many edges are repeats, and so whether the graph is resident. */
    struct graph_image largest = largest_result(&order);
    const struct residency *residency = residency_of(engine);
    uint64_t resident = residency->inner->from_image_bytes(engine, &largest);
    uint64_t most_resident = residency->room / ROOM_PARTS * MOST_RESIDENT_PARTS;
    return larger(engine->out_of_core->build_bytes(engine, &order),
                  smaller(resident, most_resident));
}

static struct graph *make(struct stream *stream, struct out_of_core_build order, struct error *err)
{
    struct engine *engine = stream->engine;
    const struct engine_ops *inner = residency_of(engine)->inner;
    if (!builds_on_host(engine, &order))
        return order.edges ? inner->build(stream, order.edges, err)
                           : inner->generate(stream, order.generator, err);
    struct graph_image largest = largest_result(&order);
    if (!budget_check(order.host_memory, graph_image_bytes(largest.vertices, largest.arcs),
                      "building this graph in host memory", err))
        return NULL;
    struct graph_image *image = engine->out_of_core->build(stream, &order, err);
    struct graph *graph = image ? from_image(stream, image, err) : NULL;
    graph_image_free(image);
    if (graph) {
        graph->loops_dropped = order.loops_dropped;
        graph->repeats_merged = order.repeats_merged;
    }
    return graph;
}

static struct out_of_core_build order_of(struct engine *engine, const struct edge_list *edges,
                                         const struct generator *generator)
{
    const struct residency *residency = residency_of(engine);
    return (struct out_of_core_build){edges, generator, working_bytes_beside(residency, 0),
                                      .host_memory = residency->host_memory};
}

static uint64_t build_bytes(struct engine *engine, const struct edge_list *edges)
{
    return making_bytes(engine, order_of(engine, edges, NULL));
}

static struct graph *build(struct stream *stream, const struct edge_list *edges, struct error *err)
{
    return make(stream, order_of(stream->engine, edges, NULL), err);
}

/* A graph that may not be resident is built from edges that the host has numbered. */
static uint64_t build_rows_bytes(struct engine *engine, const struct edge_list *edges,
                                 const struct row_work *work)
{
    struct graph_image largest = image_bound_of_edges(edges);
    return is_resident(engine, &largest)
               ? residency_of(engine)->inner->build_rows_bytes(engine, edges, work)
               : UINT64_MAX;
}

static uint64_t generate_bytes(struct engine *engine, const struct generator *generator)
{
    return making_bytes(engine, order_of(engine, NULL, generator));
}

static struct graph *generate(struct stream *stream, const struct generator *generator,
                              struct error *err)
{
    return make(stream, order_of(stream->engine, NULL, generator), err);
}

static void graph_free(struct engine *engine, struct graph *graph)
{
    if (graph->is_out_of_core)
        out_of_core_graph_free(engine, (struct out_of_core_graph *)graph);
    else
        residency_of(engine)->inner->graph_free(engine, graph);
}

static struct graph_image *to_image(struct stream *stream, const struct graph *graph,
                                    struct budget *budget, struct error *err)
{
    const struct out_of_core_graph *out_of_core = out_of_core_peek(graph);
    return out_of_core ? graph_image_hold(out_of_core->image)
                       : residency_of(stream->engine)->inner->to_image(stream, graph, budget, err);
}

void wrap_graphs(struct engine_ops *ops)
{
    ops->build_bytes = build_bytes;
    ops->build = build;
    if (ops->build_rows)
        ops->build_rows_bytes = build_rows_bytes;
    ops->generate_bytes = generate_bytes;
    ops->generate = generate;
    ops->graph_free = graph_free;
    ops->to_image = to_image;
    ops->from_image_bytes = from_image_bytes;
    ops->from_image = from_image;
}
