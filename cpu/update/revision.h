/* Applies changes to one adjacency, in either of two ways. The cost of both is known first. */
#pragma once

#include "cpu/update/changes.h"

struct revision {
    const struct adjacency *old;
    struct changes changes;
    uint32_t vertices; /* Of the new version. */

    /* Set by revision_plan(). */
    uint64_t bytes_in_heap, bytes_compacted; /* The most that either way takes. */
    uint64_t *offsets; /* As if the changed lists, in their new lengths, lay end to end. */
    uint32_t longest;  /* Of those. */
    struct heap_size blocks;
    uint64_t heap_bytes; /* Of the new version, if it stays on the heap. */
};

/* For at most so many arcs in the batch. */
uint64_t revision_plan_bytes(uint64_t arcs, uint32_t vertices);
bool revision_plan(struct call *call, struct arrays *kept, struct revision *revision);

/* What a compacted version takes. */
uint64_t compacted_bytes(uint32_t vertices, uint64_t arcs);

/* The first makes new blocks for the changed lists and shares all else, and the second makes a new
 * base. Both give a zeroed value if the call has failed. */
struct adjacency revision_in_heap(struct call *call, const struct revision *revision);
struct adjacency revision_compacted(struct call *call, const struct revision *revision);
