/* A slot holds one thread. Each call of a loop's function goes to the first free slot, so
 * successive loops give an index to the same thread, whose cache still holds its scratch. After its
 * own call the caller takes back every call that has not begun, so no loop waits for a thread to
 * wake. */
#include "runtime/parallel.h"

#include "runtime/control.h"
#include "runtime/deadline.h"
#include "runtime/host_limits.h"

#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/param.h>

enum {
    MOST_SLOTS = 1024,
    /* The pool has threads for this many loops at once. More would only compete for the CPUs. */
    FULL_LOOPS = 16,
    IDLE_MS = 5000,
    /* For how long the pool stays small after the system has refused it a thread. */
    SHORTAGE_MS = 10000,
};
/* How long an idle thread spins before it sleeps: longer than the gaps between a job's loops, and
 * ten times the cost of waking it. */
static const double SPIN_MS = 0.5;

struct loop {
    parallel_function *function;
    void *context;
    bool threads_spin; /* After their calls, because another loop is likely to follow. */
    sem_t returned;    /* Posted as each call that a slot's thread took ends. */
};

struct call {
    struct loop *loop;
    uint32_t index;
    struct slot *slot; /* NULL if none was free. */
    atomic_bool has_returned;
};

/* A slot's state is one of these, or the address of a call that awaits its thread. */
enum { NO_THREAD, IDLE, RUNNING };

struct slot {
    alignas(64) atomic_uintptr_t state;
    sem_t wake; /* Posted when the slot gets a call, or its thread should end. */
};

static struct {
    pthread_once_t once;
    uint32_t threads, slot_count, cpus;
    _Atomic uint32_t slots_in_shortage;
    _Atomic double shortage_end_ms;
    struct slot slots[MOST_SLOTS];
} pool = {.once = PTHREAD_ONCE_INIT};

static _Thread_local uint32_t own_threads;

static void size_pool(void)
{
    struct host_limits limits = host_limits();
    const char *setting = getenv("OMP_NUM_THREADS");
    long asked = setting ? strtol(setting, NULL, 10) : 0;
    uint64_t most_slots = MIN(limits.tasks / 2, MOST_SLOTS);
    pool.threads = MIN(asked > 0 ? (uint64_t)asked : limits.cpus, 1 + most_slots);
    pool.slot_count = MIN((uint64_t)FULL_LOOPS * pool.threads, most_slots);
    pool.cpus = limits.cpus;
    for (uint32_t i = 0; i < pool.slot_count; i++)
        sem_init(&pool.slots[i].wake, 0, 0);
}

uint32_t parallel_threads(void)
{
    pthread_once(&pool.once, size_pool);
    return own_threads ? own_threads : pool.threads;
}

void parallel_set_threads(uint32_t threads)
{
    own_threads = threads;
}

static struct slot *end_of_usable_slots(void)
{
    return pool.slots +
           (now_ms() < pool.shortage_end_ms ? pool.slots_in_shortage : pool.slot_count);
}

static bool change_state(struct slot *slot, uintptr_t from, uintptr_t to)
{
    return slot->state == from && atomic_compare_exchange_strong(&slot->state, &from, to);
}

/* Slots fill in order, so a later one is in use only while threads outnumber the CPUs. Spinning
 * would then keep one of them from its work. */
static bool spin_for(sem_t *semaphore, const struct slot *slot)
{
    if (slot - pool.slots + 1 >= pool.cpus)
        return false;
    /* Yielding lets through a thread that was woken on this CPU, such as the event loop's. */
    for (double until_ms = now_ms() + SPIN_MS; now_ms() < until_ms; sched_yield())
        for (int turn = 0; turn < 16; turn++) {
            if (sem_trywait(semaphore) == 0)
                return true;
#ifdef __x86_64__
            __builtin_ia32_pause();
#endif
        }
    return false;
}

static bool sleep_in(struct slot *slot)
{
    struct timespec until = deadline_after(CLOCK_MONOTONIC, IDLE_MS);
    return sem_clockwait(&slot->wake, CLOCK_MONOTONIC, &until) == 0;
}

static void *serve_slot(void *context)
{
    struct slot *slot = context;
    pthread_setname_np(pthread_self(), "gqd-parallel");
    for (bool spins = false;;) {
        bool was_woken = (spins && spin_for(&slot->wake, slot)) || sleep_in(slot);
        uintptr_t state = slot->state;
        if (state > RUNNING && change_state(slot, state, RUNNING)) {
            struct call *call = (struct call *)state;
            struct loop *loop = call->loop;
            spins = loop->threads_spin;
            loop->function(loop->context, call->index);
            slot->state = IDLE;
            call->has_returned = true;
            sem_post(&loop->returned);
        }
        if ((!was_woken || slot >= end_of_usable_slots()) && change_state(slot, IDLE, NO_THREAD))
            return NULL;
    }
}

/* Other processes count against the same limit on threads, so a pool of any size can meet it. Half
 * of the pool's threads then end: loops can run on fewer, but a job needs a thread for its I/O. */
static void note_shortage(const struct slot *refused)
{
    uint32_t kept = (refused - pool.slots) / 2;
    pool.slots_in_shortage = kept;
    pool.shortage_end_ms = now_ms() + SHORTAGE_MS;
    for (uint32_t i = kept; i < pool.slot_count; i++)
        if (pool.slots[i].state == IDLE)
            sem_post(&pool.slots[i].wake);
}

static bool start_thread(struct slot *slot)
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, serve_slot, slot) == 0) {
        pthread_detach(thread);
        return true;
    }
    slot->state = NO_THREAD;
    note_shortage(slot);
    return false;
}

static void place_calls(struct call *calls, uint32_t count)
{
    pthread_once(&pool.once, size_pool);
    const struct slot *end = end_of_usable_slots();
    for (struct slot *slot = pool.slots; count && slot < end; slot++) {
        if (!change_state(slot, IDLE, (uintptr_t)calls)) {
            if (!change_state(slot, NO_THREAD, (uintptr_t)calls))
                continue;
            if (!start_thread(slot))
                return;
        }
        sem_post(&slot->wake);
        calls++->slot = slot;
        count--;
    }
}

void parallel_run(uint32_t count, parallel_function *function, void *context)
{
    if (count <= 1) {
        if (count)
            function(context, 0);
        return;
    }
    struct loop loop = {function, context, .threads_spin = true};
    sem_init(&loop.returned, 0, 0);
    struct call calls[count - 1];
    for (uint32_t i = 1; i < count; i++)
        calls[i - 1] = (struct call){&loop, i, .slot = NULL};
    place_calls(calls, count - 1);

    function(context, 0);
    uint32_t taken = 0;
    const struct slot *last_taken = NULL;
    for (struct call *call = calls; call < calls + (count - 1); call++) {
        if (!call->slot || change_state(call->slot, (uintptr_t)call, IDLE)) {
            function(context, call->index);
        } else {
            taken++;
            last_taken = call->slot;
        }
    }
    while (taken)
        taken -= spin_for(&loop.returned, last_taken) || sem_wait(&loop.returned) == 0;
    sem_destroy(&loop.returned);
}

void parallel_stream(uint32_t count, parallel_reader *read, parallel_function *function,
                     void *context)
{
    struct loop loop = {function, context, .threads_spin = false};
    sem_init(&loop.returned, 0, 0);
    struct call calls[count];
    for (uint32_t i = 0; i < count; i++)
        calls[i] = (struct call){&loop, i, .slot = NULL};
    uint32_t taken = 0;
    for (;;) {
        while (taken == count)
            taken -= sem_wait(&loop.returned) == 0;
        uint32_t index = 0;
        while (calls[index].slot && !calls[index].has_returned)
            index++;
        if (!read(context, index))
            break;
        calls[index].slot = NULL;
        calls[index].has_returned = false;
        if (count > 1)
            place_calls(&calls[index], 1);
        if (calls[index].slot)
            taken++;
        else
            function(context, index);
    }
    while (taken)
        taken -= sem_wait(&loop.returned) == 0;
    sem_destroy(&loop.returned);
}
