/* Chooses the programs that count a core, and cuts their work into tasks. */
#pragma once

#include "query/decompose/estimate.h"

/* An engine's tuned kernels, which count some cores far sooner than a program would. */
struct kernels {
    /* The memory that each takes; 0 if there is none for that. The first is for every edge's. */
    uint64_t triangle_bytes;
    uint64_t (*clique_bytes)(void *context, const struct pattern *clique);
    void *context;
    uint64_t most_bytes; /* For them all. */
};

struct cores {
    struct nodes *nodes;
    const struct prices *prices;
    const struct kernels *kernels; /* May be NULL. */
    struct interned cliques;       /* The pattern of each NODE_CLIQUES. */
    struct interned known;         /* Each core's term, and then its weight_ref. */
    struct interned parts;    /* Each term that a program has been sought for, and then that. */
    struct interned programs; /* Of struct core_program. */
    struct segment *segments;
    uint32_t segment_count;
    uint64_t triangle_bytes, clique_bytes; /* Of the kernels in use. */
    double cost;                           /* Of all so far. */
};

struct cores cores_start(struct nodes *nodes, const struct prices *prices,
                         const struct kernels *kernels);
void cores_free(struct cores *cores);
/* For so many segments after those that there are. NULL if the host has no memory. */
struct segment *cores_room(struct cores *cores, uint32_t count);
/* Orders a core's segments, numbers their tasks, and adds what its launches cost. */
void cores_arrange_tasks(struct cores *cores, struct planned_node *core);
float cores_launch_cost(const struct cores *cores, const struct node *node);

/* The value of a canonical term of three vertices or more, which must have no weights at its FIRST
 * and SECOND or between them. It is kept on the lists that lead from the one to the other. */
weight_ref core_add(struct cores *cores, const struct term *term, bool is_symmetric);
/* The same for any term that a kernel counts, and otherwise 0. */
weight_ref core_by_kernel(struct cores *cores, const struct term *term);
/* The same if it has been added, or if a kernel counts it at each edge. */
weight_ref core_find(struct cores *cores, const struct term *term);
