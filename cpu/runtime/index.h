/* An index that lives in arrays of the engine. */
#pragma once

#include "cpu/runtime/arithmetic.h"
#include "cpu/runtime/arrays.h"

/* The first member of each index's own struct. */
struct cpu_index {
    struct index base;
    struct arrays arrays; /* The index itself is the first of them. */
};

/* Gets the struct zeroed, and adds what it keeps to `index->arrays`. If it keeps anything else, it
 * sets `index->base` to count that and to free the whole. */
typedef bool cpu_index_filler(struct call *call, struct cpu_index *index, const void *source);

struct cpu_index_type {
    struct index_type base;
    size_t size; /* Of the index's struct. */
    cpu_index_filler *fill;
};

/* The peak of a job that builds indexes and then takes `working` bytes. */
static inline uint64_t index_cost_peak(struct index_cost cost, uint64_t working)
{
    return cost.kept + larger(cost.scratch, working);
}

/* The graph's index, built now if need be. NULL if the call has failed. */
const void *cpu_index_get(struct call *call, struct graph *graph, const struct cpu_index_type *type,
                          int parameter, const void *source);
