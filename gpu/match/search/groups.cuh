/* Weighs the partial matches of a frontier. A match's weight is the product of the ways to fill
 * each group (query/plan.h) that it settles, so it stands for that many. */
#pragma once

#include "gpu/match/search/candidates.cuh"
#include "gpu/slice.cuh"

/* A plan's groups, on the card. */
struct group_table {
    struct match_group groups[MAX_GROUPS];
    struct condition sets[MAX_PATTERN_VERTICES]; /* By their places in the plan's steps. */
};

struct weighing {
    const struct group_table *table;
    int first_group, end_group;
    struct weights earlier;
    uint128_t *weights; /* [the frontier's count] */
    uint32_t lanes;     /* For each match. */
};

/* Adds to `arrays`, and waits. */
const struct group_table *group_table_upload(struct gpu_stream *stream,
                                             const struct match_search *plan,
                                             struct arrays *arrays);

static inline struct task_range weighing_tasks(struct frontier frontier, uint32_t lanes)
{
    return {0, divide_up(frontier.count, BLOCK_THREADS / lanes)};
}

void weigh_slice(struct gpu_stream *stream, const struct search_graph *graph,
                 struct frontier frontier, const struct weighing *weighing,
                 struct task_range *tasks);
