#include "cluster/payload.h"

#include "runtime/counted.h"

struct shipped {
    struct shipped *next;
    alignas(max_align_t) char bytes[];
};

static bool is_sender(const struct collective *collective)
{
    return collective->member->world->rank == 0;
}

static bool broadcast(struct collective *collective, const void *array, uint64_t bytes,
                      struct error *err)
{
    return collective_check(collective,
                            channel_broadcast(collective->channel, (void *)array, bytes), err);
}

static void *allocate(struct payload *payload, struct collective *collective, uint64_t bytes,
                      struct error *err)
{
    struct shipped *array =
        counted_alloc(collective->member->host_memory, sizeof *array + bytes, err);
    if (!array)
        return NULL;
    array->next = payload->arrays;
    payload->arrays = array;
    return array->bytes;
}

bool payload_ship_edges(struct payload *payload, struct collective *collective,
                        struct edge_list *edges, struct error *err)
{
    if (!edges->count) {
        edges->blocks = NULL;
        edges->block_count = 0;
        return true;
    }
    uint64_t table_bytes = edges->block_count * sizeof *edges->blocks;
    struct edge *room = NULL;
    if (!is_sender(collective) &&
        (edges->blocks =
             allocate(payload, collective, table_bytes + edges->count * sizeof *room, err)))
        room = (struct edge *)(edges->blocks + edges->block_count);
    if (!collective_agree(collective, edges->blocks, err) || !edges->blocks ||
        !broadcast(collective, edges->blocks, table_bytes, err))
        return false;
    for (size_t i = 0; i < edges->block_count; i++) {
        struct edge_block *block = &edges->blocks[i];
        if (room) {
            block->edges = room;
            room += block->count;
        }
        if (!broadcast(collective, block->edges, block->count * sizeof *block->edges, err))
            return false;
    }
    return true;
}

bool payload_ship_image(struct payload *payload, struct collective *collective,
                        const struct graph_image *image, struct error *err)
{
    if (!is_sender(collective))
        image = payload->image = graph_image_new(collective->member->host_memory, image->vertices,
                                                 image->arcs, image->directed, err);
    return collective_agree(collective, image, err) && image &&
           broadcast(collective, image->offsets,
                     ((uint64_t)image->vertices + 1) * sizeof *image->offsets, err) &&
           broadcast(collective, image->neighbours, image->arcs * sizeof *image->neighbours, err);
}

struct shipment {
    struct shipper base;
    struct payload *payload;
    struct collective *collective;
    struct error *err;
};

static const void *ship(struct shipper *shipper, const void *array, uint64_t bytes)
{
    struct shipment *shipment = (struct shipment *)shipper;
    struct collective *collective = shipment->collective;
    if (!array || collective->is_over)
        return array;
    if (!is_sender(collective))
        array = allocate(shipment->payload, collective, bytes, shipment->err);
    if (collective_agree(collective, array, shipment->err))
        broadcast(collective, array, bytes, shipment->err);
    return array;
}

bool payload_ship_query(struct payload *payload, struct collective *collective,
                        const struct job_args *args, struct error *err)
{
    const struct world *world = collective->member->world;
    struct shipment shipment = {{{world->rank, world->ranks}, ship}, payload, collective, err};
    jobs_on_ranks[args->job].how->ship(args->query, args->graph, &shipment.base);
    return !collective->is_over;
}

void payload_free(struct payload *payload)
{
    for (struct shipped *array; (array = payload->arrays);) {
        payload->arrays = array->next;
        counted_free(array);
    }
    graph_image_free(payload->image);
}
