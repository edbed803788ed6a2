#include "cluster/startup.h"

#include "runtime/arithmetic.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The first channel carries nothing larger than this. */
enum { PART_BYTES = 1 << 16 };

struct introduction {
    char version[32];
    char engine[8]; /* Empty if it could not be opened. */
    struct error err;
    struct rank_identity identity;
    char card[64];
    uint64_t budget;
    bool is_budget_given;
};

struct decision {
    bool can_start;
    bool is_final; /* Every rank has the budget. */
    uint64_t budget;
    struct cluster_tuning tuning;
};

static void introduce(const struct cluster_startup *startup, const struct engine *engine,
                      uint64_t budget, struct introduction *own)
{
    snprintf(own->version, sizeof own->version, "%s", startup->version);
    gethostname(own->identity.host, sizeof own->identity.host - 1);
    own->identity.pid = getpid();
    if (!engine)
        return;
    snprintf(own->engine, sizeof own->engine, "%s", engine->name);
    memcpy(own->identity.device, engine->device, sizeof engine->device);
    snprintf(own->card, sizeof own->card, "%s", strcmp(engine->name, "gpu") ? "" : startup->card);
    own->budget = engine->ops->memory((struct engine *)engine).budget;
    own->is_budget_given = budget != 0;
}

static bool check_rank(const struct introduction *all, uint32_t rank, struct error *err)
{
    const struct introduction *one = &all[rank];
    const char *host = one->identity.host;
    if (strcmp(one->version, all->version) != 0)
        return error_set(err, ERR_CONFLICT, "rank %u on %s is of version %s, and rank 0 of %s",
                         rank, host, one->version, all->version);
    if (!one->engine[0])
        return error_set(err, one->err.kind, "rank %u on %s: %s", rank, host, one->err.message);
    return strcmp(one->engine, all->engine) == 0 ||
           error_set(err, ERR_CONFLICT,
                     "rank %u on %s has the %s engine, and rank 0 the %s; give --engine", rank,
                     host, one->engine, all->engine);
}

/* An engine's default takes the device to be its own. */
static uint64_t fair_budget(const struct introduction *all, uint32_t ranks, uint32_t rank)
{
    const struct introduction *one = &all[rank];
    uint32_t sharers = 1;
    for (uint32_t other = 0; other < ranks && !one->is_budget_given; other++)
        sharers += other != rank && strcmp(all[other].identity.host, one->identity.host) == 0 &&
                   strcmp(all[other].card, one->card) == 0;
    return one->budget / sharers;
}

/* Every rank holds every graph, so the least budget binds them all. With the same one they also
 * agree on which graphs stay in host memory. */
static struct decision decide(struct cluster_startup *startup, const struct member *member,
                              const struct introduction *all, struct error *err)
{
    uint32_t ranks = member->world->ranks;
    struct decision decision = {.is_final = true, .budget = UINT64_MAX};
    for (uint32_t rank = 0; rank < ranks; rank++) {
        if (!check_rank(all, rank, err))
            return decision;
        uint64_t budget = fair_budget(all, ranks, rank);
        decision.budget = smaller(budget, decision.budget);
        startup->identities[rank] = all[rank].identity;
    }
    for (uint32_t rank = 0; rank < ranks; rank++)
        decision.is_final &= all[rank].budget == decision.budget;
    decision.can_start =
        cluster_tuning_parse(&decision.tuning, member->engine, startup->tuning, err);
    return decision;
}

/* `all` is rank 0's room for the introductions. */
static struct decision try_budget(struct cluster_startup *startup, struct member *member,
                                  uint64_t budget, struct introduction *all, struct error *err)
{
    struct introduction own = {0};
    struct decision decision = {0};
    member_close_engine(member);
    member->engine = startup->open_engine(startup->context, budget, &own.err);
    introduce(startup, member->engine, budget, &own);
    if (channel_collect(member->channel, &own, all, sizeof own) && all)
        decision = decide(startup, member, all, err);
    channel_broadcast(member->channel, &decision, sizeof decision);
    return decision;
}

bool cluster_start(struct cluster_startup *startup, struct member *member, struct error *err)
{
    struct world *world = member->world;
    struct introduction *all = NULL;
    if (world->rank == 0 &&
        (!(startup->identities = calloc(world->ranks, sizeof *startup->identities)) ||
         !(all = calloc(world->ranks, sizeof *all))))
        world_break(world, "rank 0 is out of host memory");
    struct decision decision = {0};
    if ((member->channel = channel_open(world, NULL, PART_BYTES)))
        decision = try_budget(startup, member, startup->budget, all, err);
    if (decision.can_start && !decision.is_final)
        decision = try_budget(startup, member, decision.budget, all, err);
    free(all);
    if (!decision.can_start)
        member_close_engine(member);
    member->tuning = decision.tuning;
    return world_fault(world) ? error_set(err, ERR_DEVICE_FAULT, "%s", world_fault(world))
                              : decision.can_start;
}

void cluster_stop(struct cluster_startup *startup, struct member *member)
{
    member_close_engine(member);
    channel_close(member->channel);
    free(startup->identities);
}
