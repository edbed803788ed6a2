/* What list ranking and tree rooting ask and get, on either engine. All their arrays are the
 * caller's, on the host. */
#pragma once

#include "graph/id_places.h"

#define NO_NODE 0xffffffffU

struct graph;

/* Why an input is no set of lists, or no forest. The engine fails with ERR_BAD_INPUT and leaves the
 * wording to the caller, who knows the user's ids. Of several faults, that of the earliest kind is
 * told; and of that kind the lowest node, except for a forest, where it is any on a cycle. */
enum fault_kind {
    FAULT_NONE,
    FAULT_OUT_OF_RANGE, /* The node's successor is no node. */
    FAULT_TWO_SUCCESSORS,
    FAULT_TWO_PREDECESSORS,
    FAULT_CYCLE,
};

struct shape_fault {
    enum fault_kind kind;
    uint32_t node;
};

enum list_weights { WEIGHTS_NONE, WEIGHTS_INTEGER, WEIGHTS_REAL };

/* A node's rank is the sum of the weights of the nodes before it in its list; so 0 at a head. */
struct list_job {
    /* Either a directed graph, without weights, or an array in which NO_NODE ends a list. */
    const struct graph *graph;
    const uint32_t *successors;
    uint32_t count; /* Of nodes, either way. */

    /* uint64_t or double. None is negative, and their total is below 2^63, or finite. */
    enum list_weights weight_type;
    const void *weights;

    void *ranks;     /* Out: uint32_t without weights, and otherwise of their type. */
    uint32_t *heads; /* Out, for a graph only. */
    uint32_t lists;  /* Out. */
    struct shape_fault fault;
};

/* Direction is ignored. `root`'s tree comes first, and every other is rooted at its vertex of
 * lowest place and follows in that order. Preorder counts from 0 through the whole forest, and
 * visits children by rising place. */
struct tree_job {
    uint32_t root; /* Or NO_NODE. */
    struct id_places places;

    /* Out, by vertex. A root's parent is NO_NODE and its depth 0; a size includes the vertex. */
    uint32_t *parents, *depths, *preorders, *sizes;
    uint32_t trees;
    struct shape_fault fault;
};
