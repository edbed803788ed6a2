/* Derived forms of a graph: built at first use, kept with it, and the first thing to go under
 * memory pressure. A form is immutable once built. */
#pragma once

#include "graph/control.h"

#include <pthread.h>

struct engine;

enum form_kind {
    FORM_DAG_BY_ID,
    FORM_DAG_BY_DEGREE,
    FORM_BITMAP_PLAN_BY_ID,
    FORM_BITMAP_PLAN_BY_DEGREE,
    FORM_RANKED_LISTS, /* Whole neighbour lists, in the numbering of the dag by degree. */
    FORM_RANKED_LABELS,
    FORM_HUB_ROWS,
    FORM_HUB_MATRIX,
    FORM_UNDIRECTED, /* Of a directed graph. */
    FORM_PULL_LISTS, /* The arcs into each vertex, laid out for PageRank. */
    FORM_PULL_WEIGHTS,
    FORM_KINDS,
};

/* Engines embed this as the first member of their own structs. */
struct form {
    uint64_t bytes;
    void (*free)(struct engine *engine, struct form *form); /* Any thread. */
    struct form *next;                                      /* In a detached chain. */
};

struct forms {
    pthread_mutex_t building;
    struct form *built[FORM_KINDS]; /* Shared between threads: use the functions below. */
    uint64_t bytes;
};

/* Returns NULL with `err` set on failure. Must not call forms_get(). */
typedef struct form *form_builder(void *context, struct error *err);

void forms_init(struct forms *forms);
void forms_destroy(struct forms *forms, struct engine *engine);

/* The form, built now if need be. Of jobs that ask together one builds and the rest wait; both
 * add the time to control->prepare_ms. It stays valid until forms_detach(). */
struct form *forms_get(struct forms *forms, enum form_kind kind, form_builder *build, void *context,
                       struct control *control, struct error *err);

/* These two never block. */
struct form *forms_peek(const struct forms *forms, enum form_kind kind);
uint64_t forms_bytes(const struct forms *forms);

/* Moves every form to the front of `*chain`. No job may be using the graph. Freeing is a separate
 * step because it can be slow, and the caller may hold a lock. */
void forms_detach(struct forms *forms, struct form **chain);
void forms_free_chain(struct form *chain, struct engine *engine);
