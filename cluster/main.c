/* gqd-mpi: rank 0 is the daemon, with an engine that takes in the other ranks. */
#include "cluster/card.h"
#include "cluster/follower/follower.h"
#include "cluster/leader/leader.h"
#include "cluster/signals.h"
#include "cluster/startup.h"
#include "cluster/suppressions.h"
#include "runtime/arithmetic.h"
#include "runtime/host_limits.h"
#include "runtime/parallel.h"
#include "server/base/log.h"
#include "server/service/server.h"
#include "server/startup.h"

#include <stdlib.h>
#include <unistd.h>

struct rank {
    const struct settings *settings;
    struct cluster_startup startup;
    struct member member;
    struct error why; /* This engine was chosen. */
    bool is_in_step;  /* With the others, so that all will leave together. */
};

static struct engine *open_own_engine(void *context, uint64_t budget, struct error *err)
{
    struct rank *rank = context;
    return startup_open_engine(rank->settings, budget, rank->member.host_memory, &rank->why, err);
}

/* The defaults take the machine to be one daemon's. */
static void divide_machine(const struct rank *rank)
{
    uint32_t sharers = rank->member.world->local_ranks;
    if (!rank->settings->host_memory)
        rank->member.host_memory->limit /= sharers;
    /* Not host_limits(), whose CPUs are already this rank's alone if the launcher has bound it. */
    uint64_t online = (uint64_t)sysconf(_SC_NPROCESSORS_ONLN);
    uint64_t quota = cgroup_limits("/proc/self").cpus;
    uint64_t cores = smaller(quota, online) / sharers;
    if (!getenv("OMP_NUM_THREADS") && cores < parallel_threads())
        parallel_set_threads(cores ? cores : 1);
}

static bool convene(struct rank *rank, struct budget *host_memory, struct error *err)
{
    rank->member.host_memory = host_memory;
    divide_machine(rank);
    rank->is_in_step = true;
    return cluster_start(&rank->startup, &rank->member, err);
}

static struct engine *open_cluster(void *context, struct budget *host_memory, struct error *why,
                                   struct error *err)
{
    struct rank *rank = context;
    if (!convene(rank, host_memory, err))
        return NULL;
    *why = rank->why;
    struct engine *engine = leader_open(&rank->member, rank->startup.identities, err);
    rank->is_in_step = engine;
    return engine;
}

/* Rank 0 says why a start failed, and gives the status. */
static int follow(struct rank *rank, struct budget *host_memory)
{
    struct error err;
    *host_memory = server_host_budget(rank->settings);
    if (convene(rank, host_memory, &err))
        follower_serve(&rank->member);
    return EXIT_SUCCESS;
}

/* systemd names the process that it started, which is the launcher. */
static void take_over_watchdog(void)
{
    const char *watched = getenv("WATCHDOG_PID");
    if (watched && strtol(watched, NULL, 10) == getppid())
        unsetenv("WATCHDOG_PID");
}

int main(int argc, char **argv)
{
    struct options options;
    struct settings settings;
    int status;
    if (!startup_configure(&options, &settings, argc, argv, &status))
        return status;
    struct rank rank = {
        .settings = &settings,
        .startup = {.open_engine = open_own_engine,
                    .context = &rank,
                    .budget = settings.memory,
                    .card = settings.engine == ENGINE_CPU ? "" : card_choose(),
                    .version = GQD_VERSION,
                    .tuning = getenv("GQD_CLUSTER_TUNING")},
        .member = {.replicas.lock = PTHREAD_MUTEX_INITIALIZER,
                   .status_lock = PTHREAD_MUTEX_INITIALIZER},
    };
    take_over_watchdog();
    signals_hold();
    struct error err;
    struct world *world = rank.member.world = world_join(&err);
    if (!world || !signals_watch(world, &err)) {
        log_error("%s", err.message);
        return EXIT_FAILURE;
    }

    struct budget host_memory;
    status = world->rank == 0 ? startup_serve(&options, &settings, open_cluster, &rank)
                              : follow(&rank, &host_memory);
    if (world_fault(world)) {
        log_error("rank %u exits: %s", world->rank, world_fault(world));
        world_abort(world, EXIT_FAILURE);
    }
    if (!rank.is_in_step)
        world_abort(world, status);
    cluster_stop(&rank.startup, &rank.member);
    world_leave(world);
    return status;
}
