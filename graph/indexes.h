/* Indexes of a graph: built at first use, kept with it, and the first thing to go under
 * memory pressure. An index is immutable once built. */
#pragma once

#include "runtime/control.h"

#include <pthread.h>

struct engine;

enum index_kind {
    INDEX_DAG_BY_ID,
    INDEX_DAG_BY_DEGREE,
    INDEX_BITMAP_PLAN_BY_ID,
    INDEX_BITMAP_PLAN_BY_DEGREE,
    INDEX_RANKED_LISTS, /* Whole neighbour lists, in the numbering of the dag by degree. */
    INDEX_RANKED_LABELS,
    INDEX_HUB_ROWS,
    INDEX_HUB_MATRIX,
    INDEX_LABELS,     /* In the graph's own numbering. */
    INDEX_UNDIRECTED, /* Of a directed graph. An update hands it on to the next version. */
    INDEX_TREE_CSR,   /* Flat, undirected and in the order of the ids, if the graph is not. */
    INDEX_PULL_CSR,   /* The arcs into each vertex, laid out for PageRank. */
    INDEX_PULL_WEIGHTS,
    INDEX_ID_PLACES,
    INDEX_OUT_OF_CORE_COPY, /* For a job whose other indexes would not fit: see
                               graph/out_of_core/graph.h. */
    INDEX_TRIANGLE_BLOCKS,  /* These three are of an out-of-core graph. */
    INDEX_PULL_BLOCKS,
    INDEX_PULL_BLOCK_WEIGHTS,
    INDEX_ON_OTHER_RANKS, /* Stands for the indexes there, which go when it does. */
    INDEX_KINDS,
};

/* Engines embed this as the first member of their own structs. */
struct index {
    uint64_t bytes;
    void (*free)(struct engine *engine, struct index *index); /* Any thread. */
    struct index *next;                                       /* In a detached chain. */
};

struct indexes {
    pthread_mutex_t building;
    struct index *built[INDEX_KINDS]; /* Shared between threads: use the functions below. */
    uint64_t bytes;
    uint64_t most_elsewhere; /* The bytes on whichever other rank has most. */
};

/* Returns NULL with `err` set on failure. Must not call indexes_get(). */
typedef struct index *index_builder(void *context, struct error *err);

void indexes_init(struct indexes *indexes);
void indexes_destroy(struct indexes *indexes, struct engine *engine);

/* The index, built now if need be. Of jobs that ask together one builds and the rest wait; both
 * add the time to control->prepare_ms. It stays valid until indexes_detach(). */
struct index *indexes_get(struct indexes *indexes, enum index_kind kind, index_builder *build,
                          void *context, struct control *control, struct error *err);

/* Keeps an index that took no building, unless there is one of its kind. Returns whichever stays.
 */
struct index *indexes_offer(struct indexes *indexes, enum index_kind kind, struct index *index);
/* Another rank has `bytes` of indexes for its copy of the graph. Until indexes_detach(),
 * indexes_bytes() is no less, since the memory in use is also that of the fullest rank. Calls must
 * take turns. */
void indexes_note_elsewhere(struct indexes *indexes, uint64_t bytes);

/* These two never block. */
struct index *indexes_peek(const struct indexes *indexes, enum index_kind kind);
uint64_t indexes_bytes(const struct indexes *indexes);

/* Moves every index to the front of `*chain`. No job may be using the graph. Freeing is a separate
 * step because it can be slow, and the caller may hold a lock. */
void indexes_detach(struct indexes *indexes, struct index **chain);
void indexes_free_chain(struct index *chain, struct engine *engine);
