/* A decomposition's nodes in host memory: see query/decompose/program.h. */
#pragma once

#include "cpu/match/indexes.h"
#include "jobs/match/evaluation.h"

/* Node 0 has neither lists nor values. */
struct node_record {
    struct csr lists;
    void *values;
    struct arrays arrays;
};

/* What making a node reads and writes. */
struct workbench {
    const struct decomposition *plan;
    const struct match_query *query;
    const struct ordered_csr *ordered;
    const uint32_t *labels;
    struct node_record *records; /* By node. */
    uint128_t *totals;           /* [MAX_TOTALS] */
};

static inline uint128_t vertex_weight(const struct workbench *bench, uint32_t node, uint32_t vertex)
{
    return node ? ((const uint128_t *)bench->records[node].values)[vertex] : 1;
}

#define NO_ENTRY UINT64_MAX

static inline uint64_t entry_of(const struct csr *lists, uint32_t from, uint32_t to)
{
    struct span list = list_of(lists, from);
    uint32_t place = span_count_below(list, to);
    return place < list.length && list.ids[place] == to ? lists->offsets[from] + place : NO_ENTRY;
}

/* The sum is whole only once all adding has ended. */
static inline void atomic_add_wide(uint128_t *sum, uint128_t amount)
{
    uint64_t *words = (uint64_t *)sum, low = (uint64_t)amount, high = (uint64_t)(amount >> 64);
    if (low)
        high += __atomic_add_fetch(&words[0], low, __ATOMIC_RELAXED) < low;
    if (high)
        __atomic_fetch_add(&words[1], high, __ATOMIC_RELAXED);
}
