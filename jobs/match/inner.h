/* Counts that a decomposition runs inside itself: of a clique on its tuned kernels, and of the
 * whole pattern by a search that races it. */
#pragma once

#include "jobs/match/evaluation.h"

/* A zeroed value has none under way. */
struct inner_count {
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

/* One slice of a NODE_CLIQUES, after which `count->run` is NULL if `*embeddings` has been added to.
 */
bool clique_count_step(struct stream *stream, struct inner_count *count,
                       const struct evaluation *evaluation, uint128_t *embeddings,
                       struct error *err);
/* One slice of the search. If that ends, so does `run`, with its count. */
bool race_step(struct stream *stream, struct inner_count *count, struct evaluation *evaluation,
               struct match_run *run, struct error *err);
void inner_count_close(struct stream *stream, struct inner_count *count);
