/* The nodes of a decomposition that another count makes, on that one's tuned kernels. */
#pragma once

#include "jobs/match/evaluation.h"

/* A count of the embeddings of a NODE_CLIQUES. A zeroed value has none under way. */
struct clique_count {
    struct match_plan plan;
    struct match_query query;
    struct run *run;
};

struct kernel_user {
    struct engine *engine;
    const struct evaluation *evaluation;
};

/* For the planner. `triangle_bytes` is as there. */
struct kernels kernels_for(struct kernel_user *user, uint64_t triangle_bytes);

/* One slice, after which `count->run` is NULL if `*embeddings` has been added to. */
bool clique_count_step(struct stream *stream, struct clique_count *count,
                       const struct evaluation *evaluation, uint128_t *embeddings,
                       struct error *err);
void clique_count_close(struct stream *stream, struct clique_count *count);
