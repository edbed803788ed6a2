/* The small graph to look for. */
#pragma once

#include "graph/edges.h"
#include "graph/ids.h"
#include "graph/labels.h"

enum { MAX_PATTERN_VERTICES = 64, MAX_PATTERN_TEXT_BYTES = 1 << 16 };

#define NO_PIN 0xffffffffU

/* The data graph's vertices that one of the pattern's may be: a rising part of an array that the
 * query holds. Equal lists are the same part. A zeroed one allows any vertex. */
struct pin_list {
    uint32_t first, count;
};

static inline bool pin_lists_equal(struct pin_list one, struct pin_list other)
{
    return one.first == other.first && one.count == other.count;
}

/* Bit v of a mask stands for vertex v. */
struct pattern {
    int vertices;                          /* At least 1. */
    uint64_t joined[MAX_PATTERN_VERTICES]; /* By an edge or an arc; symmetric, without loops. */
    uint64_t arcs[MAX_PATTERN_VERTICES];   /* The ends of the arcs that leave each vertex. */
    uint32_t labels[MAX_PATTERN_VERTICES]; /* The data graph's numbers, or NO_LABEL. */
    uint32_t pins[MAX_PATTERN_VERTICES];   /* The data graph's vertices, or NO_PIN. */
    bool induced;
    struct pin_list lists[MAX_PATTERN_VERTICES]; /* Only for a vertex without a pin. */
};

/* A pattern in the user's words. `shape` has no labels or pins until the caller looks them up. */
struct named_pattern {
    struct pattern shape;
    char *names[MAX_PATTERN_VERTICES];  /* Distinct, and valid UTF-8. */
    char *labels[MAX_PATTERN_VERTICES]; /* NULL where any will do. */
};

/* A name such as "clique4", or text such as "a-b, b->c:Label". A mistake is ERR_INVALID_PARAMS and
 * shows its place; too many vertices are ERR_TOO_LARGE. On failure `pattern` is left zeroed. */
bool pattern_parse(struct named_pattern *pattern, const char *text, struct error *err);

/* The vertices are named by their ids. Loops and repeats are passed over. `labels` may be NULL. */
bool pattern_from_edges(struct named_pattern *pattern, const struct edge_list *edges,
                        const struct ids *ids, const struct labels *labels, struct error *err);
/* The refusal that the function above gives a graph of this size, if any. */
bool pattern_check_size(uint64_t vertices, struct error *err);

/* Adds a vertex without label or pin to a pattern that began zeroed. Takes ownership of `name`,
 * even on failure; NULL means that the host had no memory for it. */
bool pattern_add_vertex(struct named_pattern *pattern, char *name, struct error *err);

/* Joins two different vertices, by an edge or by an arc. An arc overrides an edge. */
void pattern_join(struct pattern *pattern, int source, int target, bool arc);

/* Accepts a zeroed value, and leaves one. */
void pattern_free(struct named_pattern *pattern);
