/* A graph's vertex labels. A label is its exact text. Immutable, so any thread may read them. */
#pragma once

#include "runtime/budget.h"
#include "runtime/control.h"

/* For a vertex of a graph, it has none; for a vertex of a pattern, any will do. */
#define NO_LABEL 0xffffffffU

/* Labels are numbered from 0, afresh in each version. This is the first member of a larger struct.
 * What a reader makes is flat. Of what an update makes, only `count` may be read, and neither
 * labels_find() nor labels_text() called, until labels_flatten() has succeeded. */
struct labels {
    uint32_t count;            /* Never 0: a graph without labels has NULL for them. */
    const uint32_t *of_vertex; /* [vertices] */
    const uint32_t *sizes;     /* [count]: how many vertices have each; never 0. */
};

/* Accepts NULL. Each job that needs more than the count calls this first. The first call may take
 * time linear in the vertices and other callers wait for it, so this is not for the loop thread. If
 * that call fails, the next tries again. */
bool labels_flatten(struct labels *labels, struct budget *budget, const struct control *control,
                    struct error *err);

/* NO_LABEL if no vertex has it. Accepts NULL for a graph without labels. */
uint32_t labels_find(const struct labels *labels, const char *text);
/* Valid UTF-8. */
const char *labels_text(const struct labels *labels, uint32_t label);

/* Returns `labels`, which may be NULL, and now takes one more labels_free(). Any thread. */
struct labels *labels_retain(struct labels *labels);
/* Accepts NULL. Any thread; versions may go in any order. */
void labels_free(struct labels *labels);
