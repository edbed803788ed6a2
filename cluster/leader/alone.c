#include "cluster/leader/alone.h"

#include "cluster/leader/state.h"

static uint64_t build_bytes(struct engine *engine, const struct edge_list *edges)
{
    return engine->wrapped->ops->build_bytes(engine->wrapped, edges);
}

static uint64_t generate_bytes(struct engine *engine, const struct generator *generator)
{
    return engine->wrapped->ops->generate_bytes(engine->wrapped, generator);
}

static uint64_t restore_bytes(struct engine *engine, const struct graph_image *image)
{
    return engine->wrapped->ops->restore_bytes(engine->wrapped, image);
}

static struct update_cost update_bytes(struct engine *engine, struct graph *graph,
                                       const struct update_job *job)
{
    return engine->wrapped->ops->update_bytes(engine->wrapped, graph, job);
}

static bool graph_edges(struct stream *stream, const struct graph *graph, struct edge *edges,
                        struct error *err)
{
    return stream->engine->wrapped->ops->graph_edges(inner_stream(stream), graph, edges, err);
}

static struct graph_image *to_image(struct stream *stream, const struct graph *graph,
                                    struct budget *budget, struct error *err)
{
    return stream->engine->wrapped->ops->to_image(inner_stream(stream), graph, budget, err);
}

void alone_fill_ops(struct engine_ops *ops)
{
    ops->build_bytes = build_bytes;
    ops->generate_bytes = generate_bytes;
    ops->restore_bytes = restore_bytes;
    ops->update_bytes = update_bytes;
    ops->graph_edges = graph_edges;
    ops->to_image = to_image;
}
