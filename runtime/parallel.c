/* A loop offers each of its calls to the first slot that is free, so that successive loops give an
 * index to the same thread, whose cache still holds its scratch. An offer that has not been taken
 * when the caller is done with its own share is withdrawn, so no loop waits for a thread to wake.
 */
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

enum {
    MOST_SLOTS = 1024,
    /* So many loops at once get all their threads. More would only share the same CPUs. */
    FULL_LOOPS = 16,
    IDLE_MS = 5000,
    /* For how long the pool stays small after the system has refused it a thread. */
    SHORTAGE_MS = 10000,
};
/* Longer than the gaps between a job's loops. Waking a thread that sleeps costs a tenth of it. */
static const double SPIN_MS = 0.5;

struct loop {
    parallel_function *function;
    void *context;
    bool threads_spin; /* After their calls, in the hope of the next loop. */
    sem_t returned;    /* Posted for each offer that was taken. */
};

struct offer {
    struct loop *loop;
    uint32_t index;
    struct slot *slot; /* NULL if none was free. */
    atomic_bool has_returned;
};

/* A slot's state is one of these, or the address of an offer. */
enum { NO_THREAD, IDLE, RUNNING };

struct slot {
    alignas(64) atomic_uintptr_t state;
    sem_t wake; /* Posted when the state is worth a look. */
};

static struct {
    pthread_once_t once;
    uint32_t threads, slot_count, cpus;
    _Atomic uint32_t slots_in_shortage;
    _Atomic double shortage_end_ms;
    struct slot slots[MOST_SLOTS];
} pool = {.once = PTHREAD_ONCE_INIT};

static _Thread_local uint32_t own_threads;

static uint64_t at_most(uint64_t value, uint64_t limit)
{
    return value < limit ? value : limit;
}

static void size_pool(void)
{
    struct host_limits limits = host_limits();
    const char *setting = getenv("OMP_NUM_THREADS");
    long asked = setting ? strtol(setting, NULL, 10) : 0;
    uint64_t most_slots = at_most(limits.tasks / 2, MOST_SLOTS);
    pool.threads = at_most(asked > 0 ? (uint64_t)asked : limits.cpus, 1 + most_slots);
    pool.slot_count = at_most((uint64_t)FULL_LOOPS * pool.threads, most_slots);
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
            struct offer *offer = (struct offer *)state;
            struct loop *loop = offer->loop;
            spins = loop->threads_spin;
            loop->function(loop->context, offer->index);
            slot->state = IDLE;
            offer->has_returned = true;
            sem_post(&loop->returned);
        }
        if ((!was_woken || slot >= end_of_usable_slots()) && change_state(slot, IDLE, NO_THREAD))
            return NULL;
    }
}

/* Other processes share the limit on tasks, so it can be met at any size. The pool then gives half
 * of its threads back, because a job can do without those, but not without one to read with. */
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

static void place_offers(struct offer *offers, uint32_t count)
{
    pthread_once(&pool.once, size_pool);
    const struct slot *end = end_of_usable_slots();
    for (struct slot *slot = pool.slots; count && slot < end; slot++) {
        if (!change_state(slot, IDLE, (uintptr_t)offers)) {
            if (!change_state(slot, NO_THREAD, (uintptr_t)offers))
                continue;
            if (!start_thread(slot))
                return;
        }
        sem_post(&slot->wake);
        offers++->slot = slot;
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
    struct offer offers[count - 1];
    for (uint32_t i = 1; i < count; i++)
        offers[i - 1] = (struct offer){&loop, i, .slot = NULL};
    place_offers(offers, count - 1);

    function(context, 0);
    uint32_t taken = 0;
    const struct slot *last_taken = NULL;
    for (struct offer *offer = offers; offer < offers + (count - 1); offer++) {
        if (!offer->slot || change_state(offer->slot, (uintptr_t)offer, IDLE)) {
            function(context, offer->index);
        } else {
            taken++;
            last_taken = offer->slot;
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
    struct offer offers[count];
    for (uint32_t i = 0; i < count; i++)
        offers[i] = (struct offer){&loop, i, .slot = NULL};
    uint32_t taken = 0;
    for (;;) {
        while (taken == count)
            taken -= sem_wait(&loop.returned) == 0;
        uint32_t index = 0;
        while (offers[index].slot && !offers[index].has_returned)
            index++;
        if (!read(context, index))
            break;
        offers[index].slot = NULL;
        offers[index].has_returned = false;
        if (count > 1)
            place_offers(&offers[index], 1);
        if (offers[index].slot)
            taken++;
        else
            function(context, index);
    }
    while (taken)
        taken -= sem_wait(&loop.returned) == 0;
    sem_destroy(&loop.returned);
}
