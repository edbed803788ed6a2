/* The ranking functions of the engine interface; see graph/model.h. */
#pragma once

#include "gpu/stream.cuh"

uint64_t gpu_rank_lists_bytes(struct engine *engine, const struct list_job *job);
bool gpu_rank_lists(struct stream *stream, struct list_job *job, struct error *err);

uint64_t gpu_rank_tree_bytes(struct engine *engine, struct graph *graph);
bool gpu_rank_tree(struct stream *stream, struct graph *graph, struct tree_job *job,
                   struct error *err);

uint64_t gpu_pagerank_bytes(struct engine *engine, struct graph *graph,
                            const struct pagerank_query *query);
struct pagerank_run *gpu_pagerank_prepare(struct stream *stream, struct graph *graph,
                                          const struct pagerank_query *query, struct error *err);
bool gpu_pagerank_run(struct stream *stream, struct pagerank_run *run, struct error *err);
bool gpu_pagerank_rows(struct stream *stream, struct pagerank_run *run, struct pagerank_rows *rows,
                       struct error *err);
void gpu_pagerank_free(struct stream *stream, struct pagerank_run *run);

/* Fails the stream if there is a fault. */
static inline void fail_on_fault(struct gpu_stream *stream, struct shape_fault fault)
{
    if (fault.kind != FAULT_NONE && !stream->failed) {
        error_set(stream->err, ERR_BAD_INPUT, "the input has the wrong shape at node %u",
                  fault.node);
        stream_fail(stream);
    }
}
