#include "cluster/leader/rank_states.h"

void rank_states_update(struct leader *leader, uint32_t rank, const struct status *status)
{
    if (!status->is_healthy)
        world_break(leader->member->world, "the GPU of rank %u had a fault", rank);
    pthread_mutex_lock(&leader->states_lock);
    if (status->serial > leader->statuses[rank].serial)
        leader->statuses[rank] = *status;
    pthread_mutex_unlock(&leader->states_lock);
}

/* The setting is an address in another process, and the message names it too. */
bool rank_states_blame(const struct leader *leader, uint32_t rank, const struct error *cause,
                       struct error *err)
{
    error_set(err, cause->kind, "rank %u on %s: %s", rank, leader->view.identities[rank].host,
              cause->message);
    err->needed = cause->needed;
    err->available = cause->available;
    return false;
}

static struct leader *leader_of_view(const struct cluster_view *view)
{
    return (struct leader *)((const char *)view - offsetof(struct leader, view));
}

static struct rank_state state_of(const struct cluster_view *view, uint32_t rank)
{
    struct leader *leader = leader_of_view(view);
    if (rank == 0)
        return member_status(leader->member).state;
    pthread_mutex_lock(&leader->states_lock);
    struct rank_state state = leader->statuses[rank].state;
    pthread_mutex_unlock(&leader->states_lock);
    return state;
}

static const char *fault_of(const struct cluster_view *view)
{
    return world_fault(leader_of_view(view)->member->world);
}

struct cluster_view rank_states_view(const struct world *world,
                                     const struct rank_identity *identities)
{
    return (struct cluster_view){world->ranks, identities, state_of, fault_of};
}

static void raise_to(uint64_t *figure, uint64_t least)
{
    *figure = *figure > least ? *figure : least;
}

/* All ranks have one budget and the same graphs, and a job takes no more on the others than its
 * estimate for rank 0. So what fits beside the fullest rank's use fits everywhere. A call ends with
 * fresh figures from all, so none lags behind what a job has given back. */
struct engine_memory rank_states_memory(struct engine *engine)
{
    struct leader *leader = leader_of(engine);
    struct engine_memory memory = engine->wrapped->ops->memory(engine->wrapped);
    pthread_mutex_lock(&leader->states_lock);
    for (uint32_t rank = 1; rank < leader_ranks(leader); rank++) {
        const struct engine_memory *other = &leader->statuses[rank].state.memory;
        raise_to(&memory.used, other->used);
        raise_to(&memory.peak, other->peak);
    }
    pthread_mutex_unlock(&leader->states_lock);
    raise_to(&memory.reserved, memory.used);
    return memory;
}

bool rank_states_is_healthy(struct engine *engine)
{
    return !cluster_fault(engine) && engine->wrapped->ops->healthy(engine->wrapped);
}
