/* A communicator, on which all ranks make the same collective calls in the same order. One thread
 * of each rank uses it at a time. A call fails only if the world is broken. Sizes have no limit. */
#pragma once

#include "cluster/transport/world.h"

struct channel;

/* Is called again and again while a call waits. */
typedef void waiting_function(void *context);

/* Collective on `parent`, or on the world if that is NULL. No collective will carry more than
 * `part_bytes`. NULL on failure, which breaks the world. */
struct channel *channel_open(struct world *world, struct channel *parent, uint64_t part_bytes);
/* Accepts NULL. */
void channel_close(struct channel *channel);
/* `waiting` may be NULL. */
void channel_set_waiting(struct channel *channel, waiting_function *waiting, void *context);

/* Leaves every rank with the bits that any has set. */
bool channel_join_bits(struct channel *channel, uint32_t *bits);
/* Rank 0 gets each rank's `own` in `all`, which the others need not give. For small items only. */
bool channel_collect(struct channel *channel, const void *own, void *all, size_t item_bytes);

/* These poll eagerly, to keep the data flowing. So the ranks should have met just before. */
bool channel_broadcast(struct channel *channel, void *buffer, uint64_t bytes);
/* As those of struct peers. */
bool channel_add_up(struct channel *channel, uint32_t *items, uint64_t count);
bool channel_gather(struct channel *channel, void *buffer, const uint64_t *starts);
