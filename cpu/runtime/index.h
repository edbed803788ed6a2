/* An index that lives in arrays of the engine. */
#pragma once

#include "cpu/runtime/arithmetic.h"
#include "cpu/runtime/arrays.h"

/* The first member of each index's own struct. */
struct cpu_index {
    struct index base;
    struct arrays arrays; /* The index itself is the first of them. */
};

struct index_recipe {
    enum index_kind kind;
    size_t size; /* Of the index's struct. */
    /* Gets the struct zeroed, and adds what it keeps to `index->arrays`. */
    bool (*fill)(struct call *call, struct cpu_index *index, const void *source);
    const void *source;
};

/* What building an index takes: `kept` stays, and `scratch` is needed beside it for a while. */
struct index_cost {
    uint64_t kept, scratch;
};

/* For indexes that are built one after the other. */
static inline struct index_cost index_costs_joined(struct index_cost a, struct index_cost b)
{
    return (struct index_cost){a.kept + b.kept, larger(a.scratch, b.scratch)};
}

/* The peak of a job that builds indexes and then takes `working` bytes. */
static inline uint64_t index_cost_peak(struct index_cost cost, uint64_t working)
{
    return cost.kept + larger(cost.scratch, working);
}

/* The graph's index, built now if need be. NULL if the call has failed. */
const void *cpu_index_get(struct call *call, struct graph *graph, struct index_recipe recipe);
