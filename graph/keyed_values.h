/* Values under the keys of edges or vertices, and the stable sort that brings the repeats of a key
 * together in the order of the input. Sums over them are then the same on any number of threads. */
#pragma once

#include "graph/datum.h"
#include "graph/edges.h"
#include "runtime/budget.h"
#include "runtime/control.h"

struct keyed_value {
    uint64_t key;
    union datum value;
};

/* How an edge becomes a key: its source above its target, and below both a bit that is set if the
 * row had them the other way round. The sort passes over that bit. */
struct keying {
    unsigned source_bits, target_bits;
    bool lower_end_first;
    bool both_ways; /* Each row gives two keys, one for each direction. */
};

/* Set the first group, and leave the rest zeroed. */
struct keyed_values {
    struct keying keying;
    struct budget *budget;
    struct control *control;

    struct keyed_value *items; /* Counted memory, which the caller frees even after a failure. */
    uint64_t count;
};

/* The bits that hold any number below `vertices`. */
unsigned vertex_bits(uint32_t vertices);

static inline uint64_t key_of_edge(struct keying keying, struct edge edge)
{
    bool turned = keying.lower_end_first && edge.source > edge.target;
    uint64_t source = turned ? edge.target : edge.source;
    uint64_t target = turned ? edge.source : edge.target;
    return (source << keying.target_bits | target) << 1 | turned;
}

static inline struct edge edge_of_key(struct keying keying, uint64_t key)
{
    return (struct edge){(uint32_t)(key >> 1 >> keying.target_bits),
                         (uint32_t)(key >> 1 & ((UINT64_C(1) << keying.target_bits) - 1))};
}

/* For edges whose vertices and direction are settled. */
struct keying keying_of_edges(const struct edge_list *edges);

/* A vertex has the key of an edge from it to 0. */
static inline struct keying keying_of_vertices(uint32_t vertices)
{
    return (struct keying){.source_bits = vertex_bits(vertices)};
}

static inline uint64_t key_of_vertex(uint64_t vertex)
{
    return vertex << 1;
}

static inline bool key_is_turned(uint64_t key)
{
    return key & 1;
}

static inline bool keys_of_same_edge(uint64_t a, uint64_t b)
{
    return a >> 1 == b >> 1;
}

/* Makes room for `count` items, for the caller to fill in. */
bool keyed_values_reserve(struct keyed_values *list, uint64_t count, struct error *err);

bool keyed_values_sort(struct keyed_values *list, struct error *err);
