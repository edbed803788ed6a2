#include "graph/indexes.h"

#include "runtime/arithmetic.h"
#include "runtime/deadline.h"
#include "runtime/engine.h"

#include <stdlib.h>

/* How long a job that waits for an index can go without noticing that it was stopped. */
enum { STOP_POLL_MS = 10 };

void indexes_init(struct indexes *indexes)
{
    *indexes = (struct indexes){0};
    pthread_mutex_init(&indexes->building, NULL);
}

void indexes_destroy(struct indexes *indexes, struct engine *engine)
{
    struct index *chain = NULL;
    indexes_detach(indexes, &chain);
    indexes_free_chain(chain, engine);
    for (struct index_slot *slot; (slot = indexes->slots); free(slot))
        indexes->slots = slot->next;
    pthread_mutex_destroy(&indexes->building);
}

static struct index_slot *first_slot(const struct indexes *indexes)
{
    return __atomic_load_n(&indexes->slots, __ATOMIC_ACQUIRE);
}

static struct index_slot *find_slot(struct index_slot *slot, const struct index_type *type,
                                    int parameter)
{
    while (slot && (slot->type != type || slot->parameter != parameter))
        slot = slot->next;
    return slot;
}

/* NULL for lack of host memory. */
static struct index_slot *find_or_add_slot(struct indexes *indexes, const struct index_type *type,
                                           int parameter)
{
    struct index_slot *added = malloc(sizeof *added), *found;
    if (!added)
        return NULL;
    *added = (struct index_slot){type, parameter, NULL, first_slot(indexes)};
    while (!(found = find_slot(added->next, type, parameter)))
        if (__atomic_compare_exchange_n(&indexes->slots, &added->next, added, false,
                                        __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE))
            return added;
    free(added);
    return found;
}

static bool lock_unless_stopped(pthread_mutex_t *mutex, struct control *control, struct error *err)
{
    while (control_check(control, err)) {
        struct timespec until = deadline_after(CLOCK_REALTIME, STOP_POLL_MS);
        if (pthread_mutex_timedlock(mutex, &until) == 0)
            return true;
    }
    return false;
}

struct index *indexes_get(struct indexes *indexes, const struct index_type *type, int parameter,
                          index_builder *build, void *context, struct control *control,
                          struct error *err)
{
    struct index *index = indexes_peek(indexes, type, parameter);
    if (index)
        return index;
    struct index_slot *slot = find_or_add_slot(indexes, type, parameter);
    if (!slot) {
        error_no_host_memory(err);
        return NULL;
    }

    double started = now_ms();
    control_report(control, "preparing", 0, 0);
    if (!lock_unless_stopped(&indexes->building, control, err))
        return NULL;
    index = indexes_peek(indexes, type, parameter);
    if (!index && (index = build(context, err))) {
        __atomic_fetch_add(&indexes->bytes, index->bytes, __ATOMIC_RELAXED);
        __atomic_store_n(&slot->index, index, __ATOMIC_RELEASE);
    }
    pthread_mutex_unlock(&indexes->building);
    control->prepare_ms += now_ms() - started;
    return index;
}

struct index *indexes_offer(struct indexes *indexes, const struct index_type *type, int parameter,
                            struct index *index)
{
    struct index_slot *slot = find_or_add_slot(indexes, type, parameter);
    struct index *present = NULL;
    if (!slot || !__atomic_compare_exchange_n(&slot->index, &present, index, false,
                                              __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE))
        return present;
    __atomic_fetch_add(&indexes->bytes, index->bytes, __ATOMIC_RELAXED);
    return index;
}

void indexes_note_elsewhere(struct indexes *indexes, uint64_t bytes)
{
    if (bytes > __atomic_load_n(&indexes->most_elsewhere, __ATOMIC_RELAXED))
        __atomic_store_n(&indexes->most_elsewhere, bytes, __ATOMIC_RELAXED);
}

void indexes_shrink(struct indexes *indexes, struct index *index, uint64_t bytes)
{
    index->bytes -= bytes;
    __atomic_fetch_sub(&indexes->bytes, bytes, __ATOMIC_RELAXED);
}

const struct index_slot *indexes_slots(const struct indexes *indexes)
{
    return first_slot(indexes);
}

struct index *indexes_peek(const struct indexes *indexes, const struct index_type *type,
                           int parameter)
{
    const struct index_slot *slot = find_slot(first_slot(indexes), type, parameter);
    return slot ? __atomic_load_n(&slot->index, __ATOMIC_ACQUIRE) : NULL;
}

bool indexes_hold_host_memory(const struct indexes *indexes)
{
    for (const struct index_slot *slot = first_slot(indexes); slot; slot = slot->next)
        if (slot->type->is_in_host_memory && __atomic_load_n(&slot->index, __ATOMIC_ACQUIRE))
            return true;
    return false;
}

uint64_t indexes_bytes(const struct indexes *indexes)
{
    uint64_t here = __atomic_load_n(&indexes->bytes, __ATOMIC_RELAXED);
    uint64_t elsewhere = __atomic_load_n(&indexes->most_elsewhere, __ATOMIC_RELAXED);
    return larger(here, elsewhere);
}

void indexes_detach(struct indexes *indexes, struct index **chain)
{
    for (struct index_slot *slot = first_slot(indexes); slot; slot = slot->next) {
        struct index *index = __atomic_exchange_n(&slot->index, NULL, __ATOMIC_ACQ_REL);
        if (index) {
            index->next = *chain;
            *chain = index;
        }
    }
    __atomic_store_n(&indexes->bytes, 0, __ATOMIC_RELAXED);
    __atomic_store_n(&indexes->most_elsewhere, 0, __ATOMIC_RELAXED);
}

void indexes_free_chain(struct index *chain, struct engine *engine)
{
    if (engine && engine->wrapped)
        engine = engine->wrapped;
    while (chain) {
        struct index *next = chain->next;
        chain->free(engine, chain);
        chain = next;
    }
}
