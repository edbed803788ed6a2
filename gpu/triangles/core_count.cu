/* Multiplies the core by itself, and sums the products where it has an edge.
 *
 * At an edge u->v, u's row times v's row counts the triangles whose third vertex comes before both.
 * That gives the total. u's row times v's column counts those whose third vertex lies between them,
 * which credits at vertices need too. The two columns give the rest of an edge's triangles. */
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

/* `us` and `vs` are at the warp's first strips of two squares. */
static __forceinline__ __device__ void add_product(struct patch *patch, const uint4 *us,
                                                   const uint4 *vs)
{
    uint4 u[U_STRIPS], v[V_STRIPS];
#pragma unroll
    for (int i = 0; i < U_STRIPS; i++)
        u[i] = __ldg(us + i * WARP_THREADS + warp_lane());
#pragma unroll
    for (int j = 0; j < V_STRIPS; j++)
        v[j] = __ldg(vs + j * WARP_THREADS + warp_lane());
#pragma unroll
    for (int i = 0; i < U_STRIPS; i++) {
#pragma unroll
        for (int j = 0; j < V_STRIPS; j++) {
            add_common_bits(&patch->sums[i][2 * j], u[i].x, u[i].y, v[j].x);
            add_common_bits(&patch->sums[i][2 * j + 1], u[i].x, u[i].y, v[j].y);
            add_common_bits(&patch->sums[i][2 * j], u[i].z, u[i].w, v[j].z);
            add_common_bits(&patch->sums[i][2 * j + 1], u[i].z, u[i].w, v[j].w);
        }
    }
}

/* The pairs of a warp: some rows of a square, and one word of each. */
struct patch_place {
    uint64_t square;
    uint32_t panel, column, u_strip, v_strip;

    /* The warp's part of any square. */
    __device__ const uint4 *us(const uint4 *bits, uint64_t of) const
    {
        return bits + of * SQUARE_LOADS + u_strip * WARP_THREADS;
    }
    __device__ const uint4 *vs(const uint4 *bits, uint64_t of) const
    {
        return bits + of * SQUARE_LOADS + v_strip * WARP_THREADS;
    }
    __device__ uint32_t first_u() const
    {
        return panel * SQUARE_SIDE + u_strip * STRIP_ROWS;
    }
    __device__ uint32_t first_v() const
    {
        return column * SQUARE_SIDE + v_strip * STRIP_ROWS;
    }
};

/* The last squares come first, so that the quickest are left for the end. */
static __device__ struct patch_place place_of_task(const struct core &core, uint64_t task)
{
    uint64_t square = core.squares - 1 - task / SQUARE_TASKS;
    uint32_t part = (uint32_t)(task % SQUARE_TASKS), warp = threadIdx.x / WARP_THREADS;
    return {square, core.places[square].panel, core.places[square].column,
            part % 2 * TASK_STRIPS + warp / WARPS_ACROSS * U_STRIPS,
            part / 2 * TASK_STRIPS + warp % WARPS_ACROSS * V_STRIPS};
}

/* Of a panel that reaches the diagonal, as all before it then do. */
static __device__ uint64_t first_square(uint32_t panel)
{
    return (uint64_t)panel * (panel + 1) / 2;
}

static __forceinline__ __device__ void
add_third_before(struct patch *patch, const struct core &core, const struct patch_place &at)
{
    const uint4 *us = at.us(core.bits, at.square - at.column),
                *vs = at.vs(core.bits, first_square(at.column));
#pragma unroll 2
    for (uint32_t step = 0; step <= at.column; step++)
        add_product(patch, us + step * SQUARE_LOADS, vs + step * SQUARE_LOADS);
}

static __forceinline__ __device__ void add_third_between(struct patch *patch,
                                                         const struct core &core,
                                                         const uint4 *transposed,
                                                         const struct patch_place &at)
{
    uint32_t steps = (uint32_t)(core.panel_starts[at.panel + 1] - at.square);
#pragma unroll 2
    for (uint32_t step = 0; step < steps; step++)
        add_product(patch, at.us(core.bits, at.square + step),
                    at.vs(transposed, first_square(at.column + step) + at.column));
}

/* Only a whole panel's vertices are the targets of any edges in the core. */
static __forceinline__ __device__ void add_third_after(struct patch *patch, const struct core &core,
                                                       const uint4 *transposed,
                                                       const struct patch_place &at)
{
    uint64_t start = at.square - at.column;
    if (core.panel_starts[at.panel + 1] - start <= at.panel)
        return;
    for (uint32_t panel = at.panel; start < core.squares; panel++) {
        uint64_t end = core.panel_starts[panel + 1];
        if (end - start > at.panel)
            add_product(patch, at.us(transposed, start + at.panel),
                        at.vs(transposed, start + at.column));
        start = end;
    }
}

/* The warp's v's that its u of this number is joined to. */
static __device__ uint32_t joined_to(const struct core &core, const struct patch_place &at,
                                     uint32_t u)
{
    static_assert(V_STRIPS * STRIP_ROWS == 32);
    return __ldg((const uint32_t *)at.us(core.bits, at.square) +
                 word_in_square(u, at.v_strip / V_STRIPS));
}

/* A lane has two u's of each strip, and two v's of each eight. These are its parts of their sums.
 */
struct patch_sums {
    uint32_t all, of_u[U_STRIPS][2], of_v[2 * V_STRIPS][2];
};

/* Only the pairs that are edges count. A caller pays only for the sums that it reads. */
static __forceinline__ __device__ struct patch_sums
sum_at_edges(const struct patch &patch, const struct core &core, const struct patch_place &at)
{
    struct patch_sums found = {};
#pragma unroll
    for (int i = 0; i < U_STRIPS; i++) {
#pragma unroll
        for (int half = 0; half < 2; half++) {
            uint32_t row = i * STRIP_ROWS + half * QUADS + quad_index();
            uint32_t joined = joined_to(core, at, row) >> 2 * quad_lane();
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
            post_add(&counters[i * QUADS + quad_index()], sum);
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
        post_add(&counters[quad_index() / 2 * QUADS + 2 * quad_lane() + quad_index() % 2], mine);
}

/* Each lane searches the lists of two u's for the number of their first edge in the patch. */
static __forceinline__ __device__ void credit_edges(const struct patch &patch,
                                                    const struct dag &dag, const struct core &core,
                                                    const struct patch_place &at,
                                                    uint32_t *per_edge)
{
    static_assert((int)U_STRIPS == QUAD_LANES);
    uint64_t firsts[2] = {};
#pragma unroll
    for (int half = 0; half < 2; half++) {
        uint32_t row = quad_lane() * STRIP_ROWS + half * QUADS + quad_index();
        if (joined_to(core, at, row)) {
            struct span list = successors(dag, at.first_u() + row);
            firsts[half] =
                list.ids - dag.targets + count_below(list.ids, list.length, at.first_v());
        }
    }
#pragma unroll
    for (int i = 0; i < 2 * U_STRIPS; i++) {
        uint32_t *counters = per_edge + __shfl_sync(WHOLE_WARP, firsts[i % 2],
                                                    (int)quad_index() * QUAD_LANES + i / 2);
        uint32_t joined = joined_to(core, at, i * QUADS + quad_index());
#pragma unroll
        for (int j = 0; j < 4 * V_STRIPS; j++) {
            uint32_t bit = 1U << (j / 2 * QUADS + 2 * quad_lane() + j % 2);
            if (joined & bit)
                post_add(&counters[__popc(joined & (bit - 1))],
                         patch.sums[i / 2][j / 2].of[i % 2][j % 2]);
        }
    }
}

template <enum triangle_detail PER>
static __global__ void __launch_bounds__(BLOCK_THREADS, RESIDENT_BLOCKS)
    count_core(struct slice slice, struct dag dag, struct core core, const uint4 *transposed,
               struct credits credits)
{
    uint64_t total = 0;
    for (struct slice_cursor cursor = slice_begin(slice); slice_active(slice, cursor);
         slice_advance(slice, &cursor)) {
        struct patch_place at = place_of_task(core, slice_task(slice, cursor));
        struct patch patch = {};
        add_third_before(&patch, core, at);
        struct patch_sums found = sum_at_edges(patch, core, at);
        total += found.all;
        if (PER == PER_VERTEX) {
            credit_us(found, credits.per_vertex + at.first_u());
            add_third_between(&patch, core, transposed, at);
            credit_vs(sum_at_edges(patch, core, at), credits.per_vertex + at.first_v());
        } else if (PER == PER_EDGE) {
            add_third_between(&patch, core, transposed, at);
            add_third_after(&patch, core, transposed, at);
            credit_edges(patch, dag, core, at, credits.per_edge);
        }
    }
    slice_finish(slice, total);
}

uint64_t core_tasks(const struct core *core)
{
    return core->squares * SQUARE_TASKS;
}

struct slice_result core_run(struct gpu_stream *stream, const struct dag *dag,
                             const struct core *core, uint64_t first, uint64_t end,
                             const uint4 *transposed, struct credits credits)
{
    auto kernel = credits.per_edge     ? count_core<PER_EDGE>
                  : credits.per_vertex ? count_core<PER_VERTEX>
                                       : count_core<PER_GRAPH>;
    return slice_run(stream, kernel, BLOCK_THREADS, first, end, *dag, *core, transposed, credits);
}
