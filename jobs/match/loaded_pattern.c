#include "jobs/match/loaded_pattern.h"

enum { MAX_PATTERN_ARCS = MAX_PATTERN_VERTICES * (MAX_PATTERN_VERTICES - 1) };

static uint64_t mask_of_places(uint64_t vertices, struct id_places places)
{
    uint64_t mask = 0;
    for (; vertices; vertices &= vertices - 1)
        mask |= UINT64_C(1) << id_place_of(places, (uint32_t)__builtin_ctzll(vertices));
    return mask;
}

static void put_in_id_order(struct named_pattern *pattern, struct id_places places)
{
    const struct named_pattern numbered = *pattern;
    for (int place = 0; place < pattern->shape.vertices; place++) {
        uint32_t vertex = id_vertex_at(places, (uint32_t)place);
        pattern->names[place] = numbered.names[vertex];
        pattern->labels[place] = numbered.labels[vertex];
        pattern->shape.joined[place] = mask_of_places(numbered.shape.joined[vertex], places);
        pattern->shape.arcs[place] = mask_of_places(numbered.shape.arcs[vertex], places);
    }
}

bool loaded_pattern_fetch(struct named_pattern *pattern, const struct job_graph *graph,
                          struct stream *stream)
{
    struct edge edges[MAX_PATTERN_ARCS];
    struct edge_block block = {edges, graph->edges};
    struct edge_list list = {&block, 1, graph->edges, graph->vertices, graph->directed};
    struct id_places places;
    const struct labels *labels;
    if (graph->image)
        graph_image_edges(graph->image, edges);
    if (!flat_places(graph, &places) || !flat_labels(graph, &labels) ||
        (!graph->image && !graph_edges(stream, graph->resident, edges, graph->err)) ||
        !pattern_from_edges(pattern, &list, graph->annotations->ids, labels, graph->err))
        return false;
    put_in_id_order(pattern, places);
    return true;
}
