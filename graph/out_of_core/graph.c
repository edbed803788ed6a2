#include "graph/out_of_core/graph.h"

#include "runtime/counted.h"

const struct index_type blocks_index = {"blocks", .is_in_host_memory = true};

struct graph graph_of_sizes(const struct graph_image *image)
{
    return (struct graph){.vertices = image->vertices,
                          .edges = image->directed ? image->arcs : image->arcs / 2,
                          .directed = image->directed};
}

struct graph_image image_bound_of_edges(const struct edge_list *edges)
{
    return (struct graph_image){.vertices = edges->vertices,
                                .directed = edges->directed,
                                .arcs = edges->count * (edges->directed ? 1 : 2)};
}

struct graph_image image_bound_of_generator(const struct generator *generator)
{
    return image_bound_of_edges(&(struct edge_list){.count = generator_edge_bound(generator),
                                                    .vertices = 1U << generator->scale});
}

struct out_of_core_graph out_of_core_graph_of(const struct graph_image *sizes,
                                              struct budget *host_memory, uint64_t working_bytes)
{
    struct out_of_core_graph graph = {graph_of_sizes(sizes), (struct graph_image *)sizes,
                                      host_memory, working_bytes};
    graph.base.is_out_of_core = true;
    return graph;
}

struct out_of_core_graph *out_of_core_graph_new(struct graph_image *image,
                                                struct budget *host_memory, uint64_t working_bytes,
                                                struct error *err)
{
    struct out_of_core_graph *graph = counted_alloc(host_memory, sizeof *graph, err);
    if (!graph) {
        graph_image_free(image);
        return NULL;
    }
    *graph = out_of_core_graph_of(image, host_memory, working_bytes);
    indexes_init(&graph->base.indexes);
    return graph;
}

void out_of_core_graph_free(struct engine *engine, struct out_of_core_graph *graph)
{
    indexes_destroy(&graph->base.indexes, engine);
    graph_image_free(graph->image);
    counted_free(graph);
}
