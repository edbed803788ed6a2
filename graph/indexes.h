/* Indexes of a graph: built at first use, kept with it, and the first thing to go under
 * memory pressure. An index is immutable once built. */
#pragma once

#include "runtime/arithmetic.h"
#include "runtime/control.h"

#include <pthread.h>

struct engine;

/* Describes one sort of index, and is a constant of the module that builds it. An index is keyed by
 * this address and a parameter, such as an orientation, which is 0 if it needs none. */
struct index_type {
    const char *name;
    bool is_in_host_memory; /* Counted there, and not in the engine's memory. */
    bool is_inherited;      /* An update may hand it on, for a job to bring up to date. */
};

/* Engines embed this as the first member of their own structs. */
struct index {
    uint64_t bytes;
    void (*free)(struct engine *engine, struct index *index); /* Any thread. */
    struct index *next;                                       /* In a detached chain. */
};

/* A slot lives as long as the graph, so that a search of the slots never meets freed memory. */
struct index_slot {
    const struct index_type *type;
    int parameter;
    struct index *index; /* NULL until it is built, and once it is detached. */
    struct index_slot *next;
};

/* Shared between threads: use the functions below. */
struct indexes {
    pthread_mutex_t building;
    struct index_slot *slots;
    uint64_t bytes;
    uint64_t most_elsewhere; /* The bytes on whichever other rank has most. */
};

/* What building an index takes: `kept` stays, and `scratch` is needed beside it for a while. */
struct index_cost {
    uint64_t kept, scratch;
};

/* For indexes that are built one after the other. */
static inline struct index_cost index_costs_joined(struct index_cost a, struct index_cost b)
{
    struct index_cost both = {a.kept + b.kept, larger(a.scratch, b.scratch)};
    return both;
}

/* Returns NULL with `err` set on failure. Must not call indexes_get(). */
typedef struct index *index_builder(void *context, struct error *err);

void indexes_init(struct indexes *indexes);
void indexes_destroy(struct indexes *indexes, struct engine *engine);

/* The index, built now if need be. Of jobs that ask together one builds and the rest wait; both
 * add the time to control->prepare_ms. It stays valid until indexes_detach(). */
struct index *indexes_get(struct indexes *indexes, const struct index_type *type, int parameter,
                          index_builder *build, void *context, struct control *control,
                          struct error *err);

/* Keeps an index that took no building, unless there is one with its key. Returns whichever stays,
 * or NULL for lack of host memory. */
struct index *indexes_offer(struct indexes *indexes, const struct index_type *type, int parameter,
                            struct index *index);
/* Another rank has `bytes` of indexes for its copy of the graph. Until indexes_detach(),
 * indexes_bytes() is no less, since the memory in use is also that of the fullest rank. Calls must
 * take turns. */
void indexes_note_elsewhere(struct indexes *indexes, uint64_t bytes);

/* One of the indexes has freed `bytes` of its own. Calls for one index must take turns. */
void indexes_shrink(struct indexes *indexes, struct index *index, uint64_t bytes);

/* These four never block. Of a slot, read only the key and `next`. */
const struct index_slot *indexes_slots(const struct indexes *indexes);
struct index *indexes_peek(const struct indexes *indexes, const struct index_type *type,
                           int parameter);
uint64_t indexes_bytes(const struct indexes *indexes);
bool indexes_hold_host_memory(const struct indexes *indexes);

/* Moves every index to the front of `*chain`. No job may be using the graph. Freeing is a separate
 * step because it can be slow, and the caller may hold a lock. */
void indexes_detach(struct indexes *indexes, struct index **chain);
void indexes_free_chain(struct index *chain, struct engine *engine);
