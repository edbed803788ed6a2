/* The dense core of a dag, as a matrix of bits for the tensor cores. They test a pair of vertices
 * over a thousand times faster than a visit does, but must test every pair, joined or not.
 *
 * The matrix is cut into squares. A panel is the squares of one range of rows, from column 0 to as
 * far as it is dense enough to pay. The core counts each triangle w < v < u whose edge u->v lies in
 * a square. Invariant: v's panel then reaches the diagonal, so it holds v's whole list. */
#pragma once

#include "gpu/bit_product.cuh"
#include "gpu/slice.cuh"
#include "gpu/triangles/dag.cuh"
#include "gpu/triangles/tally.cuh"

enum {
    SQUARE_SIDE = 256,
    /* In squares. It keeps a task within a slice, and a lane's sum within 32 bits. */
    WIDEST_PANEL = 1024,
};

/* A square is 16 strips of 16 rows, in the order in which a warp takes them: lane i of quad q has
 * word i of rows q and q + 8, and then word i + 4 of both. */
enum {
    STRIP_ROWS = 2 * QUADS,
    SQUARE_LOADS = SQUARE_SIDE / STRIP_ROWS * WARP_THREADS,
    SQUARE_BYTES = SQUARE_LOADS * sizeof(uint4),
};

static inline __device__ uint32_t word_in_square(uint32_t row, uint32_t word)
{
    uint32_t load = row / STRIP_ROWS * WARP_THREADS + row % QUADS * QUAD_LANES + word % QUAD_LANES;
    return load * 4 + word / QUAD_LANES * 2 + row / QUADS % 2;
}

struct square_place {
    uint32_t panel, column;
};

struct core {
    const uint4 *bits;                 /* [squares], panel by panel. */
    const uint64_t *panel_starts;      /* [panels + 1] */
    const struct square_place *places; /* [squares] */
    uint64_t squares;
    uint32_t panels, heavy;
};

static inline __device__ bool core_has(const struct core &core, uint32_t source, uint32_t target)
{
    uint32_t panel = source / SQUARE_SIDE;
    return panel < core.panels && target < core.heavy &&
           target / SQUARE_SIDE < core.panel_starts[panel + 1] - core.panel_starts[panel];
}

/* Building it takes no scratch beyond that of a scan over the vertices. */
uint64_t core_bytes(const struct tuning *tuning, const struct graph *graph);

/* Adds the core's arrays to `kept`. It may have no squares. */
struct core core_build(struct gpu_stream *stream, const struct dag *dag, struct arrays *kept);

/* Each square transposed, in the same order. Adds at most core_bytes() to `arrays`. */
const uint4 *core_transpose(struct gpu_stream *stream, const struct core *core,
                            struct arrays *arrays);

/* core_count.cu */
uint64_t core_tasks(const struct core *core);
/* `transposed` is needed only for credits. */
struct slice_result core_run(struct gpu_stream *stream, const struct dag *dag,
                             const struct core *core, uint64_t first, uint64_t end,
                             const uint4 *transposed, struct credits credits);
