#include "io/read/more_vertices.h"

#include "graph/ids_table.h"
#include "runtime/steps.h"

struct renumbering {
    const struct edge_list *edges;
    const uint32_t *moved_to;
};

static struct edge moved(const uint32_t *moved_to, struct edge edge)
{
    return (struct edge){moved_to[edge.source], moved_to[edge.target]};
}

static bool renumber_block(void *context, size_t index, struct error *err)
{
    (void)err;
    const struct renumbering *renumbering = context;
    struct edge_block block = renumbering->edges->blocks[index];
    for (struct edge *edge = block.edges; edge < block.edges + block.count; edge++)
        *edge = moved(renumbering->moved_to, *edge);
    return true;
}

/* The old vertices keep their order, so the keys stay sorted. */
static bool renumber_weights(struct overlay *by_edge, const uint32_t *moved_to,
                             const struct control *control, struct error *err)
{
    for (uint64_t i = 0; i < by_edge->count; i++) {
        if (!check_now_and_then(control, i, err))
            return false;
        by_edge->keys[i] = edge_key(moved(moved_to, edge_from_key(by_edge->keys[i])));
    }
    return true;
}

static bool renumber(struct read_result *graph, const uint32_t *moved_to,
                     const struct control *control, struct error *err)
{
    const struct edge_list *edges = &graph->edges;
    return run_steps(renumber_block, &(struct renumbering){edges, moved_to}, edges->block_count,
                     edges->count, control, err) &&
           (!graph->weights || renumber_weights(graph->weights->layers, moved_to, control, err));
}

bool add_vertices(struct read_result *graph, const struct id_choice *newcomers,
                  struct budget *budget, const struct control *control, struct error *err)
{
    if (!ids_extend(&graph->ids, newcomers, budget, control, err))
        return false;
    struct ids *ids = graph->ids;
    graph->edges.vertices = ids_count(ids);
    struct id_places places;
    if (!ids_places(ids, budget, control, &places, err))
        return false;
    if (!places.vertex_at && !ids->newest->earlier)
        return true;
    struct id_choice all = {id_of_vertex, ids, places.vertex_at, ids_count(ids)};
    if ((places.place_of && !renumber(graph, places.place_of, control, err)) ||
        !(ids = ids_choose(&all, budget, control, err)))
        return false;
    ids_free(graph->ids);
    graph->ids = ids;
    return true;
}
