/* The nodes of a decomposition, as it is built. Equal ones are made once. */
#pragma once

#include "graph/labels.h"
#include "query/decompose/interned.h"
#include "query/decompose/statistics.h"
#include "query/decompose/term.h"
#include "query/pattern.h"
#include "runtime/control.h"

struct planned_node {
    struct node node;
    double bound; /* No value is greater. */
    float share;  /* Of the graph's vertices or edges, those that it lets through. */
    float cost;   /* In nanoseconds; only a core's is known while it is built. */
};

/* What no value may reach. */
#define EDGE_BOUND 0x1p64
#define VERTEX_BOUND 0x1p127

struct nodes {
    struct interned all; /* Of struct planned_node. */
    const struct statistics *statistics;
    const struct labels *labels;
    const struct control *control;

    /* Planning counts its own time by its steps, so that all ranks decide alike. In nanoseconds. */
    double effort, most_effort;
    /* A limit has been passed, memory has run out or the job has been stopped. All that is made
     * from then on is node 0. */
    bool has_given_up;
};

/* All else in `nodes` is set by the caller. */
void nodes_start(struct nodes *nodes);
/* False once it has given up. */
bool nodes_spend(struct nodes *nodes, double effort);

/* Valid until the next node is added. */
static inline struct planned_node *node_at(const struct nodes *nodes, uint32_t number)
{
    return (struct planned_node *)interned_at(&nodes->all, number);
}

static inline double weight_bound(const struct nodes *nodes, weight_ref weight)
{
    return node_at(nodes, weight / 2)->bound;
}

float label_share(const struct nodes *nodes, uint32_t label);
/* Of `directions`, those that some edge has; or ANY_WAY if it allows all edges. */
uint8_t directions_in_graph(const struct statistics *statistics, uint8_t directions);

weight_ref node_add(struct nodes *nodes, const struct planned_node *planned);
/* Returns the node's number. */
uint16_t node_of_lists(struct nodes *nodes, const struct term *term, int from, int to);
weight_ref node_of_pins(struct nodes *nodes, uint32_t pin, struct pin_list list);
/* What is left of `leaf` at its only neighbour. */
weight_ref node_of_leaf(struct nodes *nodes, const struct term *term, int leaf, int neighbour);
/* The weight, at the vertices with the label; summed if `extent` is OVER_GRAPH. */
weight_ref node_of_vertex(struct nodes *nodes, uint32_t label, weight_ref weight,
                          enum node_extent extent);
/* A vertex weight times another, or times a number. */
weight_ref weights_multiplied(struct nodes *nodes, weight_ref one, weight_ref other);

weight_ref weight_reversed(const struct nodes *nodes, weight_ref weight);
/* The number of a node that has the weight on exactly these lists. */
uint16_t weight_on_lists(struct nodes *nodes, weight_ref weight, uint16_t lists);
void term_weigh_edge(struct nodes *nodes, struct term *term, int from, int to, weight_ref weight);

/* Makes `kept` stand for `other` too, which is left in place for term_part() to remove. False if no
 * vertex can do so. */
bool term_merge(struct nodes *nodes, struct term *term, int kept, int other);
