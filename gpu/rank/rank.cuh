/* The ranking functions of the engine interface; see graph/engine.h. */
#pragma once

#include "gpu/lane.cuh"

uint64_t gpu_rank_lists_bytes(struct engine *engine, const struct list_job *job);
bool gpu_rank_lists(struct lane *lane, struct list_job *job, struct error *err);

uint64_t gpu_rank_tree_bytes(struct engine *engine, struct graph *graph);
bool gpu_rank_tree(struct lane *lane, struct graph *graph, struct tree_job *job, struct error *err);

uint64_t gpu_pagerank_bytes(struct engine *engine, struct graph *graph,
                            const struct pagerank_query *query);
struct pagerank_run *gpu_pagerank_prepare(struct lane *lane, struct graph *graph,
                                          const struct pagerank_query *query, struct error *err);
bool gpu_pagerank_run(struct lane *lane, struct pagerank_run *run, struct error *err);
bool gpu_pagerank_rows(struct lane *lane, struct pagerank_run *run, struct pagerank_rows *rows,
                       struct error *err);
void gpu_pagerank_free(struct lane *lane, struct pagerank_run *run);

/* Fails the lane if there is a fault. */
static inline void fail_on_fault(struct gpu_lane *lane, struct shape_fault fault)
{
    if (fault.kind != FAULT_NONE && !lane->failed) {
        error_set(lane->err, ERR_BAD_INPUT, "the input has the wrong shape at node %u", fault.node);
        lane_fail(lane);
    }
}
