#include "cluster/cargo.h"

#include "runtime/counted.h"

struct shipped {
    struct shipped *next;
    alignas(max_align_t) char bytes[];
};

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
    struct shipped *array = counted_alloc(meeting->member->host_memory, sizeof *array + bytes, err);
    if (!array)
        return NULL;
    array->next = cargo->arrays;
    cargo->arrays = array;
    return array->bytes;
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

struct shipment {
    struct shipper base;
    struct cargo *cargo;
    struct meeting *meeting;
    struct error *err;
};

static const void *ship(struct shipper *shipper, const void *array, uint64_t bytes)
{
    struct shipment *shipment = (struct shipment *)shipper;
    struct meeting *meeting = shipment->meeting;
    if (!array || meeting->is_over)
        return array;
    if (!is_sender(meeting))
        array = allocate(shipment->cargo, meeting, bytes, shipment->err);
    if (meeting_agree(meeting, array, shipment->err))
        broadcast(meeting, array, bytes, shipment->err);
    return array;
}

bool cargo_ship_query(struct cargo *cargo, struct meeting *meeting, const struct job_args *args,
                      struct error *err)
{
    const struct world *world = meeting->member->world;
    struct shipment shipment = {{{world->rank, world->ranks}, ship}, cargo, meeting, err};
    jobs_on_ranks[args->job].how->ship(args->query, args->graph, &shipment.base);
    return !meeting->is_over;
}

void cargo_free(struct cargo *cargo)
{
    for (struct shipped *array; (array = cargo->arrays);) {
        cargo->arrays = array->next;
        counted_free(array);
    }
    graph_image_free(cargo->image);
}
