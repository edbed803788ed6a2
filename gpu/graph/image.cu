/* A graph is saved when the card is short of memory, so there is no room there to compact it. Its
 * blocks are copied whole instead, and the host follows the addresses in them. */
#include "gpu/graph/image.cuh"

#include "gpu/copies.cuh"
#include "gpu/graph/graph.cuh"

extern "C" {
#include "runtime/counted.h"
}

#include <string.h>

/* The base's two arrays, the table and the arenas. */
enum { MAX_MIRRORS = 3 + MAX_ARENAS };

struct mirrors {
    struct {
        uint64_t device, bytes;
        char *host;
    } ranges[MAX_MIRRORS];
    int count;
};

static void mirror(struct gpu_stream *stream, struct mirrors *mirrors, struct budget *budget,
                   const void *device, uint64_t bytes)
{
    char *host = stream->failed ? NULL : (char *)counted_alloc(budget, bytes, stream->err);
    if (!host) {
        stream_fail(stream);
        return;
    }
    mirrors->ranges[mirrors->count++] = {(uint64_t)device, bytes, host};
    stream_download(stream, host, device, bytes);
}

template <class T> static const T *on_host(const struct mirrors *mirrors, const T *device)
{
    const auto *range = mirrors->ranges;
    while ((uint64_t)device - range->device >= range->bytes)
        range++;
    return (const T *)(range->host + ((uint64_t)device - range->device));
}

static void assemble(const struct adjacency &lists, const struct mirrors *mirrors,
                     struct graph_image *image)
{
    const uint64_t *offsets = on_host(mirrors, lists.base.offsets);
    for (uint32_t vertex = 0; vertex < lists.vertices; vertex++) {
        const struct list_page *page = on_host(mirrors, lists.pages)[vertex / PAGE_VERTICES];
        struct span list = {};
        if (page)
            list = on_host(mirrors, page)->lists[vertex % PAGE_VERTICES];
        else if (vertex < lists.base.vertices)
            list = {lists.base.neighbours + offsets[vertex],
                    (uint32_t)(offsets[vertex + 1] - offsets[vertex])};
        if (list.length)
            memcpy(image->neighbours + image->offsets[vertex], on_host(mirrors, list.ids),
                   list.length * sizeof *list.ids);
        image->offsets[vertex + 1] = image->offsets[vertex] + list.length;
    }
}

static void save_changed(struct gpu_stream *stream, const struct gpu_version *version,
                         struct budget *budget, struct graph_image *image)
{
    const struct adjacency &lists = version->lists;
    struct mirrors mirrors = {};
    mirror(stream, &mirrors, budget, lists.pages, page_count(lists.vertices) * sizeof *lists.pages);
    mirror(stream, &mirrors, budget, lists.base.neighbours, lists.base.arcs * sizeof(uint32_t));
    mirror(stream, &mirrors, budget, lists.base.offsets, csr_bytes(lists.base.vertices, 0));
    pthread_mutex_lock(&version->family->lock); /* Other versions may empty an arena. */
    const struct heap_view *heap = &version->family->heap.view;
    for (uint32_t i = 0; i < heap->arena_count; i++)
        mirror(stream, &mirrors, budget, heap->arenas[i].memory,
               (uint64_t)heap->arenas[i].granules * GRANULE_BYTES);
    pthread_mutex_unlock(&version->family->lock);
    if (!stream->failed)
        assemble(lists, &mirrors, image);
    while (mirrors.count)
        counted_free(mirrors.ranges[--mirrors.count].host);
}

struct graph_image *gpu_to_image(struct stream *base, const struct graph *graph,
                                 struct budget *budget, struct error *err)
{
    const struct adjacency &lists = lists_of(graph);
    struct graph_image *image =
        graph_image_new(budget, lists.vertices, lists.arcs, lists.directed, err);
    if (!image)
        return NULL;
    struct gpu_stream *stream = stream_begin(base, err);
    if (lists.pages) {
        save_changed(stream, ((const struct gpu_graph *)graph)->version, budget, image);
    } else {
        stream_download(stream, image->offsets, lists.base.offsets, csr_bytes(lists.vertices, 0));
        stream_download(stream, image->neighbours, lists.base.neighbours,
                        lists.arcs * sizeof(uint32_t));
    }
    if (stream_end(stream))
        return image;
    graph_image_free(image);
    return NULL;
}

uint64_t gpu_from_image_bytes(struct engine *, const struct graph_image *image)
{
    return csr_bytes(image->vertices, image->arcs) + 2 * BLOCK_ALIGNMENT;
}

struct graph *gpu_from_image(struct stream *base, const struct graph_image *image,
                             struct error *err)
{
    struct gpu_stream *stream = stream_begin(base, err);
    struct arrays kept = {};
    uint64_t *offsets = arrays_add<uint64_t>(stream, &kept, (uint64_t)image->vertices + 1);
    uint32_t *neighbours = arrays_add<uint32_t>(stream, &kept, image->arcs);
    stream_upload(stream, offsets, image->offsets, csr_bytes(image->vertices, 0));
    stream_upload(stream, neighbours, image->neighbours, image->arcs * sizeof *neighbours);
    struct csr lists = {offsets, neighbours, image->arcs, image->vertices};
    return graph_of_version(stream,
                            version_found(stream, adjacency_of(lists, image->directed), &kept));
}
