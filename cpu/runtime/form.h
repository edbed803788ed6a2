/* A derived form that lives in arrays of the engine. */
#pragma once

#include "cpu/runtime/arithmetic.h"
#include "cpu/runtime/arrays.h"

/* The first member of each form's own struct. */
struct cpu_form {
    struct form base;
    struct arrays arrays; /* The form itself is the first of them. */
};

struct form_recipe {
    enum form_kind kind;
    size_t size; /* Of the form's struct. */
    /* Gets the struct zeroed, and adds what it keeps to `form->arrays`. */
    bool (*fill)(struct call *call, struct cpu_form *form, const void *source);
    const void *source;
};

/* What building a form takes: `kept` stays, and `scratch` is needed beside it for a while. */
struct form_cost {
    uint64_t kept, scratch;
};

/* For forms that are built one after the other. */
static inline struct form_cost form_costs_joined(struct form_cost a, struct form_cost b)
{
    return (struct form_cost){a.kept + b.kept, larger(a.scratch, b.scratch)};
}

/* The peak of a job that builds forms and then takes `working` bytes. */
static inline uint64_t form_cost_peak(struct form_cost cost, uint64_t working)
{
    return cost.kept + larger(cost.scratch, working);
}

/* The graph's form, built now if need be. NULL if the call has failed. */
const void *cpu_form_get(struct call *call, struct graph *graph, struct form_recipe recipe);
