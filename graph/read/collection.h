/* The edges read so far, their ends still tokens (see dictionary.h). They are written once, into
 * the blocks that the caller of the reader will get, and numbered there. */
#pragma once

#include "graph/control.h"
#include "graph/edges.h"
#include "graph/read/dictionary.h"

#include <pthread.h>

struct collection {
    struct budget *budget;
    struct control *control;
    struct dictionary *dictionary;

    pthread_mutex_t lock; /* Guards the rest, which is complete once every collector is closed. */
    struct edge_list edges;
    uint32_t integer_bits; /* Every token that stands for itself, ORed together. */
};

/* One thread's way into a collection. Starts as `{.into = collection}`. */
struct collector {
    struct collection *into;
    struct edge *block, *next, *end;
    size_t block_index;
    uint32_t integer_bits;
    struct lookups *lookups;
};

bool collection_init(struct collection *collection, struct budget *budget, struct control *control,
                     struct error *err);
/* Needed even after a failed collection_init(). */
void collection_free(struct collection *collection);

/* The caller frees them with edge_blocks_free(), which accepts a zeroed value and leaves one. */
struct edge_list collection_take_edges(struct collection *collection);
void edge_blocks_free(struct edge_list *edges);

/* Afterwards `next` is below `end`, and the caller may write edges there. */
bool collector_make_room(struct collector *collector, struct error *err);

/* Names must be valid ids, and last until the next collector_flush(). */
bool collector_add(struct collector *collector, const struct id ends[2], struct error *err);
bool collector_flush(struct collector *collector, struct error *err);

/* Does not flush. */
void collector_close(struct collector *collector);
