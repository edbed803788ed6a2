/* A graph's vertex labels. A label is its exact text. Immutable, so any thread may read them. */
#pragma once

#include "graph/error.h"

/* For a vertex of a graph, it has none; for a vertex of a pattern, any will do. */
#define NO_LABEL 0xffffffffU

/* Labels are numbered from 0. This is the first member of a larger struct. */
struct labels {
    uint32_t count;
    const uint32_t *of_vertex; /* [vertices] */
    const uint32_t *sizes;     /* [count]: how many vertices have each; never 0. */
};

/* NO_LABEL if no vertex has it. Accepts NULL for a graph without labels. */
uint32_t labels_find(const struct labels *labels, const char *text);
/* Valid UTF-8. */
const char *labels_text(const struct labels *labels, uint32_t label);

/* Accepts NULL. Returns the memory to the budget that it was read under. */
void labels_free(struct labels *labels);
