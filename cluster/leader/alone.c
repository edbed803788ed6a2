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

static uint64_t from_image_bytes(struct engine *engine, const struct graph_image *image)
{
    return engine->wrapped->ops->from_image_bytes(engine->wrapped, image);
}

static struct update_cost update_bytes(struct engine *engine, struct graph *graph,
                                       const struct update_job *job)
{
    return engine->wrapped->ops->update_bytes(engine->wrapped, graph, job);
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
    ops->from_image_bytes = from_image_bytes;
    ops->update_bytes = update_bytes;
    ops->to_image = to_image;
}
