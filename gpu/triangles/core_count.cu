/* Multiplies the core by itself, and sums the products where it has an edge.
 *
 * At the edge u->v, the product of u's row and v's row counts the triangles that have them as their
 * two later vertices. The product of u's row and v's column counts those that have v as their
 * first. Credits at vertices need both. */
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

struct patch {
    struct common_bits sums[U_STRIPS][2 * V_STRIPS];
};

/* `us` and `vs` are at the warp's first strips, each in the first of so many squares. */
static __forceinline__ __device__ void add_products(struct patch *patch, const uint4 *us,
                                                    const uint4 *vs, uint32_t squares)
{
    auto &sums = patch->sums;
#pragma unroll 2
    for (uint32_t step = 0; step < squares; step++) {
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
}

/* A lane has two u's of each strip, and two v's of each eight. These are its parts of their sums.
 */
struct patch_sums {
    uint32_t all, of_u[U_STRIPS][2], of_v[2 * V_STRIPS][2];
};

/* Only the pairs that are edges count. `edges` is at the warp's first strip of u's, and its v's are
 * this word of each row. A caller pays only for the sums that it reads. */
static __forceinline__ __device__ struct patch_sums sum_at_edges(const struct patch &patch,
                                                                 const uint4 *edges, uint32_t word)
{
    static_assert(V_STRIPS * STRIP_ROWS == 32);
    struct patch_sums found = {};
#pragma unroll
    for (int i = 0; i < U_STRIPS; i++) {
#pragma unroll
        for (int half = 0; half < 2; half++) {
            uint32_t row = i * STRIP_ROWS + half * QUADS + quad_index();
            uint32_t joined =
                __ldg((const uint32_t *)edges + word_in_square(row, word)) >> 2 * quad_lane();
#pragma unroll
            for (int j = 0; j < 2 * V_STRIPS; j++) {
#pragma unroll
                for (int next = 0; next < 2; next++) {
                    uint32_t sum = patch.sums[i][j].of[half][next], bit = 1U << (j * QUADS + next);
                    add_if_any(&found.of_u[i][half], sum, joined, bit);
                    add_if_any(&found.of_v[j][next], sum, joined, bit);
                }
            }
            found.all += found.of_u[i][half];
        }
    }
    return found;
}

/* Both take the counter of the warp's first vertex. */
static __forceinline__ __device__ void credit_us(const struct patch_sums &found, uint64_t *counters)
{
#pragma unroll
    for (int i = 0; i < 2 * U_STRIPS; i++) {
        uint32_t sum = lanes_sum(found.of_u[i / 2][i % 2], QUAD_LANES);
        if (sum && quad_lane() == 0)
            atomic_add(&counters[i * QUADS + quad_index()], sum);
    }
}

static __forceinline__ __device__ void credit_vs(const struct patch_sums &found, uint64_t *counters)
{
    uint32_t mine = 0;
#pragma unroll
    for (int j = 0; j < QUADS; j++) {
        uint32_t sum = found.of_v[j / 2][j % 2];
        for (int distance = QUAD_LANES; distance < WARP_THREADS; distance *= 2)
            sum += __shfl_xor_sync(WHOLE_WARP, sum, distance);
        mine = quad_index() == (uint32_t)j ? sum : mine;
    }
    if (mine)
        atomic_add(&counters[quad_index() / 2 * QUADS + 2 * quad_lane() + quad_index() % 2], mine);
}

/* The last squares come first, so that the quickest are left for the end. */
template <bool WITH_CREDITS>
static __global__ void __launch_bounds__(BLOCK_THREADS, RESIDENT_BLOCKS)
    count_core(struct slice slice, struct core core, const uint4 *transposed, uint64_t *per_vertex)
{
    uint64_t total = 0;
    for (struct slice_cursor at = slice_begin(slice); slice_active(slice, at);
         slice_advance(slice, &at)) {
        uint64_t square = core.squares - 1 - slice_task(slice, at) / SQUARE_TASKS;
        auto [panel, column] = core.places[square];
        uint32_t part = (uint32_t)(slice_task(slice, at) % SQUARE_TASKS);
        uint32_t warp = threadIdx.x / WARP_THREADS;
        uint32_t u_strip = part % 2 * TASK_STRIPS + warp / WARPS_ACROSS * U_STRIPS;
        uint32_t v_strip = part / 2 * TASK_STRIPS + warp % WARPS_ACROSS * V_STRIPS;
        const uint4 *edges = core.bits + square * SQUARE_LOADS + u_strip * WARP_THREADS;
        uint64_t v_panel = (uint64_t)column * (column + 1) / 2;

        struct patch patch = {};
        add_products(&patch, edges - (uint64_t)column * SQUARE_LOADS,
                     core.bits + v_panel * SQUARE_LOADS + v_strip * WARP_THREADS, column + 1);
        struct patch_sums found = sum_at_edges(patch, edges, v_strip / V_STRIPS);
        total += found.all;
        if (!WITH_CREDITS)
            continue;
        credit_us(found, per_vertex + panel * SQUARE_SIDE + u_strip * STRIP_ROWS);
        add_products(&patch, edges,
                     transposed + transposed_start(core, column) * SQUARE_LOADS +
                         v_strip * WARP_THREADS,
                     (uint32_t)(core.panel_starts[panel + 1] - square));
        credit_vs(sum_at_edges(patch, edges, v_strip / V_STRIPS),
                  per_vertex + column * SQUARE_SIDE + v_strip * STRIP_ROWS);
    }
    slice_finish(slice, total);
}

uint64_t core_tasks(const struct core *core)
{
    return core->squares * SQUARE_TASKS;
}

struct slice_result core_run(struct gpu_stream *stream, const struct core *core, uint64_t first,
                             uint64_t end, const uint4 *transposed, uint64_t *per_vertex)
{
    return slice_run(stream, per_vertex ? count_core<true> : count_core<false>, BLOCK_THREADS,
                     first, end, *core, transposed, per_vertex);
}
