/* The edges read so far, their ends still tokens (see dictionary.h). They are written once, into
 * the blocks that the caller of the reader will get, and numbered there.
 *
 * For an engine that can number integers itself, a block may be wide: it holds whole 64-bit ids,
 * and no serial. The first id that must go to the dictionary ends that, and wide blocks are then
 * narrowed to tokens. */
#pragma once

#include "graph/keyed_values.h"
#include "io/read/collect/dictionary.h"
#include "io/read/text/decimal.h"
#include "runtime/control.h"

#include "io/read/result.h"
#include <pthread.h>

struct collection {
    struct budget *budget;
    struct control *control;
    struct dictionary *dictionary;
    /* Shared between threads: what wide blocks may still take beyond their tokens. It is 0 unless
     * the reader sets it, and never rises. */
    _Atomic int64_t wide_bytes_left;

    pthread_mutex_t lock; /* Guards the rest, which is complete once every collector is closed. */
    struct edge_list edges;
    uint32_t integer_bits; /* Every token that is an integer id, ORed together. */
    size_t wide_blocks;
    struct row_run *runs;
    size_t run_count;
    struct decimal_marks marks; /* Of the weights. */
};

/* One thread's writer to a collection. Starts as `{.into = collection}`. */
struct collector {
    struct collection *into;
    size_t least_block_bytes; /* 0, or a power of two. */
    struct edge *block, *next, *end;
    struct edge *upper; /* These two are the block's, and NULL until they are needed. */
    double *weights;
    size_t block_index;
    uint32_t integer_bits;
    struct lookups *lookups;
    struct row_run run; /* Not yet listed. */
    struct decimal_marks marks;
};

bool collection_init(struct collection *collection, struct budget *budget, struct control *control,
                     struct error *err);
/* Needed even after a failed collection_init(). */
void collection_free(struct collection *collection);

/* Narrows every wide block. */
bool collection_narrow(struct collection *collection, struct error *err);

/* Hands over the runs, as counted memory and in the order of the text. */
struct row_run *collection_take_runs(struct collection *collection, size_t *count);

/* Moves the weights to `list`, under the keys of their edges and in the order of the text. */
bool collection_list_weights(struct collection *collection, struct keyed_values *list,
                             struct error *err);

/* Afterwards `next` is below `end`, and the caller may write edges there. */
bool collector_make_room(struct collector *collector, struct error *err);

/* Names must be valid ids, and are copied. The edge is whole after the next collector_flush(). */
bool collector_add(struct collector *collector, const struct id ends[2], struct error *err);
bool collector_flush(struct collector *collector, struct error *err);

/* Fails unless the field is a weight. Check the collection's `marks` once it is complete. */
bool collector_read_weight(struct collector *collector, struct field field, uint64_t line,
                           double *weight, struct error *err);
/* Gives the edge just added its weight. A collector weighs all of its edges or none, and is flushed
 * wherever it skips to another part of the text. */
bool collector_weigh(struct collector *collector, double weight, uint64_t line, struct error *err);

/* The same as adding `count` edges of integer ids one by one, and weighing each unless `weights` is
 * NULL, but many times faster. The first is on `line`, and the rest on those that follow. */
bool collector_add_integers(struct collector *collector, const int64_t *sources,
                            const int64_t *targets, const double *weights, size_t count,
                            uint64_t line, struct error *err);

/* Does not flush. */
void collector_close(struct collector *collector);
