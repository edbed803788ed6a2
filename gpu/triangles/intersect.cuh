/* Triangles by intersecting each edge's two lists, after HyKernel (Almasri et al., HPEC 2021):
 * one thread merges them, or a group of lanes searches the longer for the items of the shorter. */
#pragma once

#include "gpu/slice.cuh"
#include "gpu/stretches.cuh"
#include "gpu/triangles/dag.cuh"
#include "gpu/triangles/tally.cuh"

/* Edges that get the same method. */
struct edge_batch {
    const uint64_t *listed; /* The edges are listed[first...], or if this is NULL, first... */
    uint64_t first, count;
    uint32_t min_target; /* Edges into earlier vertices are skipped. One lane only. */
    uint32_t lanes;      /* For each edge: a power of two up to a warp. */
};

/* Several edges spread the cost of taking a task, but a small batch must still fill the card. */
enum { EDGES_PER_GROUP = 8, FEW_EDGES = 1 << 21 };

static inline __host__ __device__ uint32_t edges_per_task(const struct edge_batch &batch)
{
    return BLOCK_THREADS / batch.lanes * (batch.count < FEW_EDGES ? 1 : EDGES_PER_GROUP);
}

uint64_t batch_tasks(const struct edge_batch *batch);

/* Runs a slice of the batch's tasks. */
struct slice_result batch_run(struct gpu_stream *stream, const struct dag *dag,
                              const struct edge_batch *batch, uint64_t first, uint64_t end,
                              struct credits credits);

/* A merge steps through both lists; a search pays a logarithm for each item of the shorter. */
static inline __device__ bool merge_is_cheaper(const struct list_pair &lists)
{
    const uint32_t typical_search_steps = 16;
    return lists.longer.length / typical_search_steps <= lists.shorter.length;
}
