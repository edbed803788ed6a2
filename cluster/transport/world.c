#include "cluster/transport/world.h"

#include "runtime/deadline.h"

#include <math.h>
#include <mpi.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

/* What MPI allocates is not checked for leaks, and the rest is checked before it unloads its
 * plug-ins. */
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#else
#define __lsan_disable()
#define __lsan_enable()
#define __lsan_do_leak_check()
#endif

struct locked_world {
    struct world base;
    pthread_mutex_t lock;
    atomic_flag is_breaking;
    atomic_bool is_broken, is_stuck;
    char fault[256];
};

static struct locked_world *locked(const struct world *world)
{
    return (struct locked_world *)world;
}

static void find_place(struct world *world)
{
    int rank, ranks, local_ranks;
    MPI_Comm local;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &local);
    MPI_Comm_size(local, &local_ranks);
    MPI_Comm_free(&local);
    *world = (struct world){(uint32_t)rank, (uint32_t)ranks, (uint32_t)local_ranks};
}

/* A failure in here is fatal, and MPI says why. */
struct world *world_join(struct error *err)
{
    static struct locked_world world = {.lock = PTHREAD_MUTEX_INITIALIZER,
                                        .is_breaking = ATOMIC_FLAG_INIT};
    int offered;
    __lsan_disable();
    MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &offered);
    find_place(&world.base);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    __lsan_enable();
    if (offered >= MPI_THREAD_SERIALIZED)
        return &world.base;
    error_set(err, ERR_NOT_FOUND, "this MPI library lacks MPI_THREAD_SERIALIZED");
    return NULL;
}

void world_leave(struct world *world)
{
    __lsan_do_leak_check();
    (void)WORLD_CALL(world, MPI_Finalize());
}

void world_abort(struct world *world, int status)
{
    (void)WORLD_CALL(world, MPI_Abort(MPI_COMM_WORLD, status));
    _Exit(status);
}

void world_break(struct world *world, const char *format, ...)
{
    if (atomic_flag_test_and_set(&locked(world)->is_breaking))
        return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(locked(world)->fault, sizeof locked(world)->fault, format, arguments);
    va_end(arguments);
    locked(world)->is_broken = true;
}

const char *world_fault(const struct world *world)
{
    return locked(world)->is_broken ? locked(world)->fault : NULL;
}

/* Over a lost connection Open MPI may abort, and then sleeps for seconds in whichever call noticed.
 * The other threads must get on with failing their jobs. */
static bool lock_unless_stuck(struct locked_world *world)
{
    const double longest_call_ms = 100;
    if (pthread_mutex_trylock(&world->lock) == 0)
        return true;
    while (!world->is_stuck) {
        bool was_broken = world->is_broken;
        struct timespec until = deadline_after(CLOCK_REALTIME, longest_call_ms);
        if (pthread_mutex_timedlock(&world->lock, &until) == 0)
            return true;
        if (was_broken)
            world->is_stuck = true;
    }
    return false;
}

bool world_enter(struct world *world)
{
    if (!lock_unless_stuck(locked(world)))
        return false;
    if (locked(world)->is_broken) {
        pthread_mutex_unlock(&locked(world)->lock);
        return false;
    }
    __lsan_disable();
    return true;
}

bool world_exit(struct world *world, int outcome)
{
    if (outcome != MPI_SUCCESS) {
        char text[MPI_MAX_ERROR_STRING] = "";
        int length;
        MPI_Error_string(outcome, text, &length);
        world_break(world, "MPI failed on rank %u: %s", world->rank, text);
        while (!world_fault(world)) /* Another thread may be writing its own reason. */
            ;
    }
    __lsan_enable();
    pthread_mutex_unlock(&locked(world)->lock);
    return outcome == MPI_SUCCESS;
}

/* A sleep takes 50 us at least, so a shorter wait spins. Asking every half millisecond costs a few
 * percent of a core, and after a long wait even that is spared. */
double pause_after_ms(double waited_ms)
{
    const double spin_ms = 0.05, busy_pause_ms = 0.5, idle_pause_ms = 10;
    const double busy_fraction = 1.0 / 8, idle_fraction = 1.0 / 1000;
    if (waited_ms < spin_ms)
        return 0;
    return fmax(fmin(waited_ms * busy_fraction, busy_pause_ms),
                fmin(waited_ms * idle_fraction, idle_pause_ms));
}
