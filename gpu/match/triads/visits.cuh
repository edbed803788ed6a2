/* What triangles with roles are counted from. As in gpu/triangles/plan.cuh, the work on a triangle
 * w < v < u is grouped by v, and a visit streams the part of u's list before v. Here each item and
 * each visit also carries the arcs of its edge. Nothing in it depends on a pattern. */
#pragma once

#include "gpu/triangles/intersect.cuh"
#include "gpu/triangles/tasks.cuh"

/* A chunk holds seven 16-bit vertices below head_limit, or else three of 32 bits. Its last 16 bits
 * have their arcs, which are 0 for padding, and say which kind it is. */
enum { NARROW_ITEMS = 7, WIDE_ITEMS = 3, WIDE_CHUNK = 1 << 15 };

/* The first four items' arcs, and the others' when shifted by 2, are selectors of __byte_perm(). */
static inline __device__ uint32_t arcs_shift(uint32_t item)
{
    return item % 4 * 4 + item / 4 * 2;
}

/* With a byte for each, eight blocks still fit in an H100's multiprocessor. */
enum { MARKED_VERTICES = 20 << 10 };

struct alignas(8) arc_visit {
    uint32_t first_chunk;
    uint32_t chunks : 30, arcs : 2;
};

struct arc_visits {
    const uint4 *chunks;
    const struct arc_visit *visits;
    const uint32_t *sources; /* Beside the visits. */
    const struct bitmap_task *tasks;
    uint64_t task_count;
    uint32_t head_limit;
    struct edge_batch light_edges; /* Those that make no visits. */
};

struct index_cost arc_visits_cost(const struct tuning *tuning, const struct graph *graph);

/* `arcs` are those of the dag's edges, or NULL to give each both. Adds the arrays to `kept`. */
struct arc_visits arc_visits_build(struct gpu_stream *stream, const struct dag *dag,
                                   const uint8_t *arcs, struct arrays *kept);
