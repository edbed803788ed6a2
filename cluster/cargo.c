#include "cluster/cargo.h"

#include "query/formula.h"
#include "runtime/counted.h"

static bool is_sender(const struct meeting *meeting)
{
    return meeting->member->world->rank == 0;
}

static bool broadcast(struct meeting *meeting, const void *array, uint64_t bytes, struct error *err)
{
    return meeting_check(meeting, channel_broadcast(meeting->channel, (void *)array, bytes), err);
}

static void *allocate(struct cargo *cargo, struct meeting *meeting, uint64_t bytes,
                      struct error *err)
{
    return cargo->arrays[cargo->count++] = counted_alloc(meeting->member->host_memory, bytes, err);
}

/* This rank's copy of rank 0's array. NULL if it has none, and once the meeting is over. */
static const void *ship(struct cargo *cargo, struct meeting *meeting, const void *array,
                        uint64_t bytes, struct error *err)
{
    if (!array || meeting->is_over)
        return NULL;
    if (!is_sender(meeting))
        array = allocate(cargo, meeting, bytes, err);
    return meeting_agree(meeting, array, err) && broadcast(meeting, array, bytes, err) ? array
                                                                                       : NULL;
}

bool cargo_ship_edges(struct cargo *cargo, struct meeting *meeting, struct edge_list *edges,
                      struct error *err)
{
    if (!edges->count) {
        edges->blocks = NULL;
        edges->block_count = 0;
        return true;
    }
    uint64_t table_bytes = edges->block_count * sizeof *edges->blocks;
    struct edge *room = NULL;
    if (!is_sender(meeting) &&
        (edges->blocks = allocate(cargo, meeting, table_bytes + edges->count * sizeof *room, err)))
        room = (struct edge *)(edges->blocks + edges->block_count);
    if (!meeting_agree(meeting, edges->blocks, err) || !edges->blocks ||
        !broadcast(meeting, edges->blocks, table_bytes, err))
        return false;
    for (size_t i = 0; i < edges->block_count; i++) {
        struct edge_block *block = &edges->blocks[i];
        if (room) {
            block->edges = room;
            room += block->count;
        }
        if (!broadcast(meeting, block->edges, block->count * sizeof *block->edges, err))
            return false;
    }
    return true;
}

bool cargo_ship_image(struct cargo *cargo, struct meeting *meeting, const struct graph_image *image,
                      struct error *err)
{
    if (!is_sender(meeting))
        image = cargo->image = graph_image_new(meeting->member->host_memory, image->vertices,
                                               image->arcs, image->directed, err);
    return meeting_agree(meeting, image, err) && image &&
           broadcast(meeting, image->offsets,
                     ((uint64_t)image->vertices + 1) * sizeof *image->offsets, err) &&
           broadcast(meeting, image->neighbours, image->arcs * sizeof *image->neighbours, err);
}

static void ship_match(struct cargo *cargo, struct meeting *meeting, struct order *order,
                       const struct graph *graph, struct error *err)
{
    struct match_query *query = &order->opening.query.match;
    if (!is_sender(meeting)) {
        cargo->plan = order->plan;
        cargo->plan.formula = formula_numbered(order->opening.formula);
        query->plan = &cargo->plan;
    }
    if (!query->labels)
        return;
    const uint32_t some = 0;
    struct labels *labels = &cargo->labels;
    *labels = is_sender(meeting) ? *query->labels
                                 : (struct labels){order->opening.label_count, &some, &some};
    labels->of_vertex =
        ship(cargo, meeting, labels->of_vertex, (uint64_t)graph->vertices * sizeof some, err);
    labels->sizes = ship(cargo, meeting, labels->sizes, (uint64_t)labels->count * sizeof some, err);
    query->labels = labels;
}

static void ship_distribution(struct cargo *cargo, struct meeting *meeting,
                              struct distribution *given, struct error *err)
{
    uint64_t count = given->count;
    given->vertices = ship(cargo, meeting, given->vertices, count * sizeof *given->vertices, err);
    given->probabilities =
        ship(cargo, meeting, given->probabilities, count * sizeof *given->probabilities, err);
}

static void ship_pagerank(struct cargo *cargo, struct meeting *meeting,
                          struct pagerank_query *query, const struct graph *graph,
                          struct error *err)
{
    struct id_places *places = &query->places;
    uint64_t place_bytes = (uint64_t)graph->vertices * sizeof *places->place_of;
    places->place_of = ship(cargo, meeting, places->place_of, place_bytes, err);
    places->vertex_at = ship(cargo, meeting, places->vertex_at, place_bytes, err);
    query->partition.rank = meeting->member->world->rank;
    query->weights =
        ship(cargo, meeting, query->weights, graph->edges * sizeof *query->weights, err);
    ship_distribution(cargo, meeting, &query->personalization, err);
    ship_distribution(cargo, meeting, &query->dangling, err);
    ship_distribution(cargo, meeting, &query->start, err);
}

bool cargo_ship_query(struct cargo *cargo, struct meeting *meeting, struct order *order,
                      const struct graph *graph, struct error *err)
{
    struct task_query *query = &order->opening.query;
    if (query->kind == TASK_TRIANGLES)
        query->triangles.places = (struct id_places){0}; /* Only rank 0 makes rows. */
    else if (query->kind == TASK_MATCH)
        ship_match(cargo, meeting, order, graph, err);
    else
        ship_pagerank(cargo, meeting, &query->pagerank, graph, err);
    return !meeting->is_over;
}

void cargo_free(struct cargo *cargo)
{
    for (size_t i = 0; i < cargo->count; i++)
        counted_free(cargo->arrays[i]);
    graph_image_free(cargo->image);
}
