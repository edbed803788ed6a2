/* Multiplies the core by itself, and sums the products where it has an edge. */
#include "gpu/triangles/core.cuh"

/* A warp takes so many strips of the u's and of the v's: its sums then fill half of its registers,
 * with two blocks on a multiprocessor. A task is a quarter of a square. */
enum {
    U_STRIPS = 4,
    V_STRIPS = 2,
    RESIDENT_BLOCKS = 2,
    SQUARE_TASKS = 4,
    TASK_STRIPS = SQUARE_SIDE / STRIP_ROWS / 2,
    WARPS_ACROSS = TASK_STRIPS / V_STRIPS,
};
static_assert(WARPS_ACROSS * (TASK_STRIPS / U_STRIPS) == BLOCK_WARPS);

/* This lane's part of the triangles on the warp's edges. `us` and `vs` are at the warp's first
 * strips in the first squares of two panels, and `first_v` is within its square. */
static __forceinline__ __device__ uint32_t count_patch(const uint4 *us, const uint4 *vs,
                                                       uint32_t column, uint32_t first_v)
{
    struct common_bits sums[U_STRIPS][2 * V_STRIPS] = {};
#pragma unroll 2
    for (uint32_t step = 0; step <= column; step++) {
        uint4 u[U_STRIPS], v[V_STRIPS];
#pragma unroll
        for (int i = 0; i < U_STRIPS; i++)
            u[i] = __ldg(us + step * SQUARE_LOADS + i * WARP_THREADS + warp_lane());
#pragma unroll
        for (int j = 0; j < V_STRIPS; j++)
            v[j] = __ldg(vs + step * SQUARE_LOADS + j * WARP_THREADS + warp_lane());
#pragma unroll
        for (int i = 0; i < U_STRIPS; i++) {
#pragma unroll
            for (int j = 0; j < V_STRIPS; j++) {
                add_common_bits(&sums[i][2 * j], u[i].x, u[i].y, v[j].x);
                add_common_bits(&sums[i][2 * j + 1], u[i].x, u[i].y, v[j].y);
                add_common_bits(&sums[i][2 * j], u[i].z, u[i].w, v[j].z);
                add_common_bits(&sums[i][2 * j + 1], u[i].z, u[i].w, v[j].w);
            }
        }
    }

    /* Only the pairs that are edges count. The warp's v's are one word of each u's row. */
    static_assert(V_STRIPS * STRIP_ROWS == 32);
    const uint32_t *edges = (const uint32_t *)(us + column * SQUARE_LOADS);
    uint32_t found = 0;
#pragma unroll
    for (int i = 0; i < U_STRIPS; i++) {
#pragma unroll
        for (int half = 0; half < 2; half++) {
            uint32_t row = i * STRIP_ROWS + half * QUADS + quad_index();
            uint32_t joined = __ldg(edges + word_in_square(row, first_v / 32)) >> 2 * quad_lane();
#pragma unroll
            for (int j = 0; j < 2 * V_STRIPS; j++) {
                add_if_any(&found, sums[i][j].of[half][0], joined, 1U << j * QUADS);
                add_if_any(&found, sums[i][j].of[half][1], joined, 2U << j * QUADS);
            }
        }
    }
    return found;
}

/* The last squares come first, so that the quickest are left for the end. */
static __global__ void __launch_bounds__(BLOCK_THREADS, RESIDENT_BLOCKS)
    count_core(struct slice slice, struct core core)
{
    uint64_t total = 0;
    for (struct slice_cursor at = slice_begin(slice); slice_active(slice, at);
         slice_advance(slice, &at)) {
        uint64_t square = core.squares - 1 - slice_task(slice, at) / SQUARE_TASKS;
        uint32_t column = core.columns[square];
        uint32_t part = (uint32_t)(slice_task(slice, at) % SQUARE_TASKS);
        uint32_t warp = threadIdx.x / WARP_THREADS;
        uint32_t u_strip = part % 2 * TASK_STRIPS + warp / WARPS_ACROSS * U_STRIPS;
        uint32_t v_strip = part / 2 * TASK_STRIPS + warp % WARPS_ACROSS * V_STRIPS;
        uint64_t u_panel = square - column, v_panel = (uint64_t)column * (column + 1) / 2;
        total += count_patch(core.bits + u_panel * SQUARE_LOADS + u_strip * WARP_THREADS,
                             core.bits + v_panel * SQUARE_LOADS + v_strip * WARP_THREADS, column,
                             v_strip * STRIP_ROWS);
    }
    slice_finish(slice, total);
}

uint64_t core_tasks(const struct core *core)
{
    return core->squares * SQUARE_TASKS;
}

struct slice_result core_run(struct gpu_stream *stream, const struct core *core, uint64_t first,
                             uint64_t end)
{
    return slice_run(stream, count_core, BLOCK_THREADS, first, end, *core);
}
