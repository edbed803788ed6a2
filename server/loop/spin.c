#include "server/loop/spin.h"

#include "runtime/control.h"
#include "runtime/host_limits.h"

#include <pthread.h>
#include <sched.h>
#include <stdlib.h>

/* Longer than a stage of a small job, and than a client's pause between two requests. */
static const double SPIN_MS = 1;
/* A sleeping thread is woken ahead of a busy one, but a thread that yields waits for the other's
 * whole time slice. So after that has happened, no thread spins for this long. */
static const double CROWDED_MS = 100;

enum { LEAST_CORES_TO_SPIN = 8 };

static bool has_cores;
static _Atomic double crowded_until_ms;

static void count_cores(void)
{
    const char *least = getenv("GQD_LEAST_CORES_TO_SPIN");
    has_cores = host_limits().cpus >= (least ? strtoull(least, NULL, 10) : LEAST_CORES_TO_SPIN);
}

double spin_deadline(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, count_cores);
    return has_cores ? now_ms() + SPIN_MS : 0;
}

bool spin_lasts(double deadline_ms)
{
    double now = now_ms();
    return now < deadline_ms && now >= crowded_until_ms;
}

/* Yielding lets through a thread that was woken on this core, such as the client's. */
void spin_yield(void)
{
    double started = now_ms();
    sched_yield();
    double now = now_ms();
    if (now - started > SPIN_MS)
        crowded_until_ms = now + CROWDED_MS;
}
