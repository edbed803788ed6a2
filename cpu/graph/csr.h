/* Compressed sparse rows: a strictly rising list of vertices for each vertex. */
#pragma once

#include "cpu/runtime/arrays.h"
#include "cpu/sets/span.h"

struct csr {
    uint32_t vertices;
    uint32_t longest; /* Of the lists. */
    uint64_t arcs;
    uint64_t *offsets; /* [vertices + 1] */
    uint32_t *targets; /* [arcs] */
};

static inline struct span list_of(const struct csr *csr, uint32_t vertex)
{
    uint64_t start = csr->offsets[vertex];
    return (struct span){csr->targets + start, csr->offsets[vertex + 1] - start};
}

/* Starts fetching the first few of these vertices' lists, so that the misses overlap. Forced inline
 * because GCC takes a function that only prefetches for one without effect, and drops the call. */
__attribute__((always_inline)) static inline void prefetch_lists(const struct csr *csr,
                                                                 struct span vertices)
{
    enum { MOST_LISTS = 32 };
    for (uint32_t i = 0; i < vertices.length && i < MOST_LISTS; i++)
        __builtin_prefetch(list_of(csr, vertices.ids[i]).ids);
}

/* Making a CSR takes three steps: add the offsets, put each list's length in them, and add
 * the targets, which settles the offsets and leaves the lists to be filled. */
uint64_t csr_bytes(uint32_t vertices, uint64_t arcs);
bool csr_add_offsets(struct call *call, struct arrays *arrays, struct csr *csr, uint32_t vertices);
bool csr_add_targets(struct call *call, struct arrays *arrays, struct csr *csr);
