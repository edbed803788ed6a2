/* A derived form that lives in arrays of the engine. */
#pragma once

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

/* The graph's form, built now if need be. NULL if the call has failed. */
const void *cpu_form_get(struct call *call, struct graph *graph, struct form_recipe recipe);
