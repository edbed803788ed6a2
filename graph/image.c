#include "graph/image.h"

#include "runtime/counted.h"
#include "runtime/engine.h"
#include "runtime/refcount.h"

#include <string.h>

/* The count lies outside the image, which readers may therefore copy. */
struct held_image {
    struct graph_image image;
    struct refcount refcount;
};

uint64_t graph_image_bytes(uint32_t vertices, uint64_t arcs)
{
    return sizeof(struct held_image) + ((uint64_t)vertices + 1) * sizeof(uint64_t) +
           arcs * sizeof(uint32_t);
}

struct graph_image *graph_image_new(struct budget *budget, uint32_t vertices, uint64_t arcs,
                                    bool directed, struct error *err)
{
    struct graph_image *image = counted_alloc(budget, graph_image_bytes(vertices, arcs), err);
    if (!image)
        return NULL;
    uint64_t *offsets = (uint64_t *)((struct held_image *)image + 1);
    *image = (struct graph_image){vertices, directed, arcs, offsets,
                                  (uint32_t *)(offsets + vertices + 1)};
    return image;
}

uint64_t graph_image_gap(const struct graph_image *image, uint32_t vertices)
{
    return (uint64_t)(image->neighbours - (const uint32_t *)(image->offsets + vertices + 1));
}

bool graph_image_widen_gap(struct graph_image **image, uint32_t vertices, uint64_t arcs,
                           struct error *err)
{
    uint64_t gap = graph_image_gap(*image, vertices);
    if (gap >= arcs)
        return true;
    struct graph_image *wider =
        counted_extend(NULL, *image, graph_image_bytes(vertices, arcs + (*image)->arcs), err);
    if (!wider)
        return false;
    wider->offsets = (uint64_t *)((struct held_image *)wider + 1);
    uint32_t *front = (uint32_t *)(wider->offsets + vertices + 1);
    wider->neighbours = memmove(front + arcs, front + gap, wider->arcs * sizeof *front);
    *image = wider;
    return true;
}

void graph_image_edges(const struct graph_image *image, struct edge *edges)
{
    for (uint32_t source = 0; source < image->vertices; source++)
        for (uint64_t arc = image->offsets[source]; arc < image->offsets[source + 1]; arc++)
            if (image->directed || source < image->neighbours[arc])
                *edges++ = (struct edge){source, image->neighbours[arc]};
}

struct graph_image *graph_image_hold(const struct graph_image *image)
{
    struct held_image *held = (struct held_image *)image;
    refcount_retain(&held->refcount);
    return &held->image;
}

void graph_image_free(struct graph_image *image)
{
    if (image && refcount_release(&((struct held_image *)image)->refcount))
        counted_free(image);
}

bool graph_edges(struct stream *stream, const struct graph *graph, struct edge *edges,
                 struct error *err)
{
    struct budget unlimited = {.limit = UINT64_MAX};
    struct graph_image *image = stream->engine->ops->to_image(stream, graph, &unlimited, err);
    if (!image)
        return false;
    graph_image_edges(image, edges);
    graph_image_free(image);
    return true;
}
