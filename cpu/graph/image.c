#include "cpu/graph/image.h"

#include "cpu/graph/flatten.h"
#include "cpu/graph/graph.h"
#include "cpu/sort/offsets.h"

static struct csr csr_in(const struct graph_image *image)
{
    return (struct csr){.vertices = image->vertices,
                        .arcs = image->arcs,
                        .offsets = image->offsets,
                        .targets = image->neighbours};
}

struct graph_image *cpu_to_image(struct stream *stream, const struct graph *graph,
                                 struct budget *budget, struct error *err)
{
    struct call call = call_on(stream, err);
    const struct adjacency *lists = &((const struct cpu_graph *)graph)->lists;
    struct graph_image *image =
        graph_image_new(budget, lists->vertices, lists->arcs, graph->directed, err);
    if (!image)
        return NULL;
    struct csr flat = csr_in(image);
    if (flatten_lengths(&call, lists, flat.offsets, flat.vertices) &&
        exclusive_sums(&call, flat.offsets, flat.vertices) && flatten_targets(&call, lists, &flat))
        return image;
    graph_image_free(image);
    return NULL;
}

uint64_t cpu_from_image_bytes(struct engine *engine, const struct graph_image *image)
{
    (void)engine;
    return graph_header_bytes() + flat_base_bytes() + csr_bytes(image->vertices, image->arcs);
}

struct graph *cpu_from_image(struct stream *stream, const struct graph_image *image,
                             struct error *err)
{
    struct call call = call_on(stream, err);
    control_report(call.control, "building", 0, 0);
    struct csr saved = csr_in(image);
    struct adjacency view = adjacency_over(&saved);
    struct arrays arrays = {0};
    struct csr flat = flat_copy(&call, &arrays, &view);
    struct adjacency lists = adjacency_adopt(&call, &arrays, &flat);
    struct cpu_graph *graph = graph_of_lists(&call, &lists, image->directed);
    return graph ? &graph->base : NULL;
}
