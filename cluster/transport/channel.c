#include "cluster/transport/channel.h"

#include "runtime/arithmetic.h"
#include "runtime/control.h"

#include <math.h>
#include <mpi.h>
#include <stdlib.h>
#include <time.h>

/* Data moves only while both ends poll. */
static const double TRANSFER_PAUSE_MS = 0.02;

struct channel {
    struct world *world;
    MPI_Comm comm;
    MPI_Request request;
    uint64_t part_bytes;
    waiting_function *waiting;
    void *context;
    int layout[]; /* [2 * ranks]: the sizes of a gather's parts, and then their places. */
};

static bool await(struct channel *channel, double longest_pause_ms)
{
    for (double started = now_ms();;) {
        int is_done;
        if (!WORLD_CALL(channel->world, MPI_Test(&channel->request, &is_done, MPI_STATUS_IGNORE)))
            return false;
        if (is_done)
            return true;
        if (channel->waiting)
            channel->waiting(channel->context);
        double pause_ms = fmin(pause_after_ms(now_ms() - started), longest_pause_ms);
        if (pause_ms > 0)
            nanosleep(&(struct timespec){.tv_nsec = (long)(pause_ms * 1e6)}, NULL);
    }
}

/* `start` is a call of MPI that leaves its request in the channel. */
#define MEET(channel, start) (WORLD_CALL((channel)->world, start) && await(channel, INFINITY))
#define TRANSFER(channel, start)                                                                   \
    (WORLD_CALL((channel)->world, start) && await(channel, TRANSFER_PAUSE_MS))

struct channel *channel_open(struct world *world, struct channel *parent, uint64_t part_bytes)
{
    struct channel *channel = malloc(sizeof *channel + 2 * world->ranks * sizeof(int));
    if (!channel) {
        world_break(world, "rank %u is out of host memory", world->rank);
        return NULL;
    }
    *channel = (struct channel){.world = world, .part_bytes = part_bytes};
    MPI_Comm from = parent ? parent->comm : MPI_COMM_WORLD;
    if (MEET(channel, MPI_Comm_idup(from, &channel->comm, &channel->request)))
        return channel;
    free(channel);
    return NULL;
}

void channel_close(struct channel *channel)
{
    if (!channel)
        return;
    (void)WORLD_CALL(channel->world, MPI_Comm_free(&channel->comm));
    free(channel);
}

void channel_set_waiting(struct channel *channel, waiting_function *waiting, void *context)
{
    channel->waiting = waiting;
    channel->context = context;
}

bool channel_join_bits(struct channel *channel, uint32_t *bits)
{
    return MEET(channel, MPI_Iallreduce(MPI_IN_PLACE, bits, 1, MPI_UINT32_T, MPI_BOR, channel->comm,
                                        &channel->request));
}

bool channel_collect(struct channel *channel, const void *own, void *all, size_t item_bytes)
{
    return MEET(channel, MPI_Igather(own, (int)item_bytes, MPI_BYTE, all, (int)item_bytes, MPI_BYTE,
                                     0, channel->comm, &channel->request));
}

bool channel_broadcast(struct channel *channel, void *buffer, uint64_t bytes)
{
    for (uint64_t at = 0; at < bytes; at += channel->part_bytes) {
        int size = (int)smaller(channel->part_bytes, bytes - at);
        if (!TRANSFER(channel, MPI_Ibcast((char *)buffer + at, size, MPI_BYTE, 0, channel->comm,
                                          &channel->request)))
            return false;
    }
    return true;
}

static int start_adding(struct channel *channel, uint32_t *items, uint64_t count)
{
    bool is_root = channel->world->rank == 0;
    return MPI_Ireduce(is_root ? MPI_IN_PLACE : items, is_root ? items : NULL, (int)count,
                       MPI_UINT32_T, MPI_SUM, 0, channel->comm, &channel->request);
}

bool channel_add_up(struct channel *channel, uint32_t *items, uint64_t count)
{
    uint64_t part = channel->part_bytes / sizeof *items;
    for (uint64_t at = 0; at < count; at += part)
        if (!TRANSFER(channel, start_adding(channel, items + at, smaller(part, count - at))))
            return false;
    return true;
}

/* How much of the window [first, first + size) lies before `place`. */
static int within(uint64_t place, uint64_t first, uint64_t size)
{
    return place < first ? 0 : (int)smaller(place - first, size);
}

/* A window has a part's room for each rank, so that many can send at once. */
bool channel_gather(struct channel *channel, void *buffer, const uint64_t *starts)
{
    uint32_t ranks = channel->world->ranks;
    int *sizes = channel->layout, *places = sizes + ranks;
    uint64_t window = smaller(channel->part_bytes * ranks, INT32_MAX);
    for (uint64_t at = starts[0]; at < starts[ranks]; at += window) {
        for (uint32_t rank = 0; rank < ranks; rank++) {
            places[rank] = within(starts[rank], at, window);
            sizes[rank] = within(starts[rank + 1], at, window) - places[rank];
        }
        if (!TRANSFER(channel,
                      MPI_Iallgatherv(MPI_IN_PLACE, 0, MPI_BYTE, (char *)buffer + at, sizes, places,
                                      MPI_BYTE, channel->comm, &channel->request)))
            return false;
    }
    return true;
}
