#include "server/methods/match/loaded_pattern.h"

#include "server/methods/flat.h"

enum { MAX_PATTERN_ARCS = MAX_PATTERN_VERTICES * (MAX_PATTERN_VERTICES - 1) };

static bool get_edges(struct csr_copies csr, struct stream *stream, struct edge *edges,
                      struct error *err)
{
    if (!csr.image)
        return stream->engine->ops->graph_edges(stream, csr.graph, edges, err);
    graph_image_edges(csr.image, edges);
    return true;
}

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

bool loaded_pattern_fetch(struct named_pattern *pattern, struct job *job, struct stream *stream)
{
    struct version *version = job->pattern_version;
    const struct annotations *annotations = &version->annotations;
    struct edge edges[MAX_PATTERN_ARCS];
    struct edge_block block = {edges, version->edges};
    struct edge_list list = {&block, 1, version->edges, version->vertices, version->directed};
    struct id_places places;
    if (!flat_places(job, version, &places) || !flat_labels(job, version) ||
        !get_edges(job->pattern_csr, stream, edges, &job->err) ||
        !pattern_from_edges(pattern, &list, annotations->ids, labels_of(annotations->labels),
                            &job->err))
        return false;
    put_in_id_order(pattern, places);
    return true;
}
