/* Counts of patterns as sums of products, which list no match (Curticapean, Dell and Marx, 2017).
 * Both engines run what is planned here: see query/decompose/program.h. */
#pragma once

#include "query/decompose/cores.h"

struct decomposition_request {
    const struct counted_pattern *counted; /* All with a root, or none. The i-th is output i. */
    uint32_t counted_count;
    const struct statistics *statistics;
    const struct labels *labels;
    const struct prices *prices;
    const struct kernels *kernels; /* May be NULL. */
    double most_cost;              /* In nanoseconds; may be infinite. */
    uint64_t most_bytes;
    const struct control *control;
};

/* One node's turn. */
struct stage_of_plan {
    uint16_t node;
    uint16_t last_use; /* The last stage that reads it. */
    uint16_t total;    /* For a node over the graph, its place among the totals. */
    uint16_t goal;     /* The goals before it. */
    bool is_goal;      /* It is needed for its own sake, as a column or a total. */
    bool is_read_by_core;
    float cost;
};

struct decomposition {
    struct nodes nodes;
    struct prices prices;
    struct cores cores;
    struct interned summands;
    uint64_t *symmetries;         /* For each output. */
    struct stage_of_plan *stages; /* Each comes after those that it reads. */
    uint16_t *stage_of;           /* By node. */
    uint32_t stage_count, total_count, term_count, most_steps;
    uint64_t bytes;           /* The most that it holds at once, with one team at work. */
    double cost, search_cost; /* In nanoseconds. The last is the caller's to note. */
    uint64_t fingerprint;
};

/* NULL if there would be too many terms, too large a number or table, or no gain; and if the job is
 * stopped or the host has no memory. The same request gives the same plan on every rank. */
struct decomposition *decompose(const struct decomposition_request *request);
/* Accepts NULL. */
void decomposition_free(struct decomposition *decomposition);

static inline const struct node *decomposition_node(const struct decomposition *decomposition,
                                                    uint32_t number)
{
    return &node_at(&decomposition->nodes, number)->node;
}

static inline const struct core_program *decomposition_programs(const struct decomposition *plan)
{
    return (const struct core_program *)plan->cores.programs.items;
}

/* Calls visit() with the number of each node that this one reads, perhaps more than once. */
void node_visit_inputs(const struct decomposition *decomposition, const struct node *node,
                       void (*visit)(void *context, uint16_t input), void *context);

/* The subgraphs of an output without a root. False if the totals are those of no graph. */
bool decomposition_result(const struct decomposition *decomposition,
                          const uint128_t totals[MAX_TOTALS], uint32_t output,
                          struct count *subgraphs);
