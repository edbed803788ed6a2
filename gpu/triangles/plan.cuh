/* What the bitmap strategy works from.
 *
 * Work is grouped by the middle vertex v of a triangle w < v < u. A block marks v's list in shared
 * memory and then, for each edge u->v, streams the part of u's list before v past the marks: a
 * visit. The streaming is nearly all of the time, so the lists are packed for it: pack.cuh. */
#pragma once

#include "gpu/triangles/core.cuh"
#include "gpu/triangles/pack.cuh"
#include "gpu/triangles/tasks.cuh"
#include "gpu/triangles/words.cuh"

struct bitmap_plan {
    const uint4 *chunks;
    const uint64_t *chunk_starts; /* [vertices + 1] */
    uint64_t chunk_count;
    const uint64_t *visits;
    const struct bitmap_task *tasks;
    uint64_t task_count;
    uint32_t head_limit, tail_limit, table_limit;
    /* Only edges into heavy vertices are visits. These are the others. */
    struct edge_batch light_edges;

    struct core core;              /* Its edges make no visits. */
    struct word_lists light_lists; /* They cannot credit edges. */
};

struct index_cost plan_cost(const struct tuning *tuning, const struct graph *graph);

/* Adds the plan's arrays to `kept`. */
struct bitmap_plan plan_build(struct gpu_stream *stream, const struct dag *dag,
                              struct arrays *kept);
