/* Vertex labels as the planner and the engines read them: the arrays of a dictionary-coded vertex
 * property (graph/property.h). A label is its exact text. */
#pragma once

#include "graph/id.h"

/* For a vertex of a graph, it has none; for a vertex of a pattern, any will do. */
#define NO_LABEL 0xffffffffU

/* Labels are numbered from 0, afresh in each version, in the order of their texts as ids. */
struct labels {
    uint32_t count;            /* Never 0: a graph without labels has NULL for them. */
    const uint32_t *of_vertex; /* [vertices] */
    const uint32_t *sizes;     /* [count]: how many vertices have each; never 0. */
    const char *const *texts;  /* [count]: valid UTF-8, stored end to end. */
};

static inline const char *labels_text(const struct labels *labels, uint32_t label)
{
    return labels->texts[label];
}

struct id label_as_id(const struct labels *labels, uint32_t label);

/* NO_LABEL if no vertex has it. Both accept NULL for a graph without labels. */
uint32_t labels_find(const struct labels *labels, const char *text);
uint32_t labels_find_id(const struct labels *labels, struct id text);
