/* Each vertex pulls from its own list, which is summed in pieces counted from its start. So a sum's
 * order does not depend on where blocks or partitions are cut, unless a list outgrows a block. */
#include "gpu/pagerank/out_of_core/sweep.cuh"

#include "gpu/kernel.cuh"

extern "C" {
#include "graph/shape_fault.h"
}

/* A row's lanes read a whole sector of sources, and each has several loads under way. */
enum { ROW_LANES = 8, ARCS_PER_LANE = 4 };

/* Where the part of a row that is in the block begins, among the block's arcs. */
static __device__ uint32_t start_of(const struct pull_block &block, uint32_t row)
{
    uint64_t first = block.extent.first_arc;
    return (uint32_t)smaller(larger(block.offsets[row], first) - first, block.extent.arcs);
}

/* One lane's part of the arcs [first, end). */
template <class Score>
static __forceinline__ __device__ double
sum_contributions(const struct pull_block &block, const Score *contributions, uint32_t first,
                  uint32_t end, uint32_t lanes)
{
    double sum = 0;
    for (uint32_t i = first + threadIdx.x % lanes; i < end; i += ARCS_PER_LANE * lanes) {
        uint32_t from[ARCS_PER_LANE];
        double loaded[ARCS_PER_LANE];
#pragma unroll
        for (uint32_t j = 0; j < ARCS_PER_LANE; j++)
            from[j] = i + j * lanes < end ? __ldcs(block.sources + i + j * lanes) : NO_NODE;
#pragma unroll
        for (uint32_t j = 0; j < ARCS_PER_LANE; j++)
            loaded[j] = from[j] != NO_NODE ? __ldg(contributions + from[j]) : 0;
#pragma unroll
        for (uint32_t j = 0; j < ARCS_PER_LANE; j++)
            sum += block.probabilities && from[j] != NO_NODE
                       ? loaded[j] * __ldcs(block.probabilities + i + j * lanes)
                       : loaded[j];
    }
    return sum;
}

/* A warp for each window of piece_arcs arcs. Of the pieces after a row's first, at most one begins
 * in a window, and it is of the row that holds the window's first arc. So they need no list. */
template <class Score>
static __global__ void sum_later_pieces(const __grid_constant__ struct sweep sweep,
                                        const __grid_constant__ struct pull_block block)
{
    uint64_t window = thread_index() / WARP_THREADS, arc = window * sweep.piece_arcs;
    if (arc >= block.extent.arcs)
        return;
    uint32_t row = row_of(block.offsets, block.extent.rows, block.extent.first_arc + arc);
    uint32_t start = start_of(block, row), end = start_of(block, row + 1);
    uint32_t first = start + (uint32_t)divide_up(arc - start, sweep.piece_arcs) * sweep.piece_arcs;
    if (first == start || first >= end)
        return;
    double sum = sum_contributions(block, (const Score *)sweep.contributions, first,
                                   smaller(first + sweep.piece_arcs, end), WARP_THREADS);
    sum = lanes_sum(sum, WARP_THREADS);
    if (warp_lane() == 0)
        sweep.piece_sums[window] = sum;
}

static __device__ double probability_at(const double *distribution, uint64_t vertex,
                                        uint32_t vertices)
{
    return distribution ? distribution[vertex] : 1.0 / vertices;
}

/* A group of lanes for each row: it sums the first piece, and adds the others' sums. A row that
 * goes on in the next block is alone in this one, so only one thread touches `carried`. */
template <class Score>
static __global__ void pull_rows(const __grid_constant__ struct sweep sweep,
                                 const __grid_constant__ struct pull_block block)
{
    uint32_t row = (uint32_t)(thread_index() / ROW_LANES), lane = threadIdx.x % ROW_LANES;
    bool exists = row < block.extent.rows;
    uint32_t start = exists ? start_of(block, row) : 0, end = exists ? start_of(block, row + 1) : 0;
    double sum = sum_contributions(block, (const Score *)sweep.contributions, start,
                                   smaller(start + sweep.piece_arcs, end), ROW_LANES);
    if (end - start > sweep.piece_arcs) {
        const double *sums = sweep.piece_sums + start / sweep.piece_arcs;
        uint32_t pieces = (end - start - 1) / sweep.piece_arcs + 1;
#pragma unroll 8
        for (uint32_t piece = 1 + lane; piece < pieces; piece += ROW_LANES)
            sum += sums[piece];
    }
    sum = lanes_sum(sum, ROW_LANES);
    if (!exists || lane != 0)
        return;
    if (block.offsets[row] < block.extent.first_arc)
        sum += *sweep.carried;
    if (block.offsets[row + 1] > block.extent.first_arc + block.extent.arcs) {
        *sweep.carried = sum;
        return;
    }
    uint32_t vertex = block.extent.first_row + row;
    double returned = sweep.totals->lost * probability_at(sweep.dangling, vertex, sweep.vertices);
    ((Score *)sweep.new_scores)[vertex] =
        (Score)(sweep.damping * (sum + returned) +
                (1 - sweep.damping) *
                    probability_at(sweep.personalization, vertex, sweep.vertices));
}

template <class Score>
static __global__ void set_first_scores(const __grid_constant__ struct sweep sweep,
                                        const double *start)
{
    uint64_t vertex = thread_index();
    if (vertex < sweep.vertices)
        ((Score *)sweep.scores)[vertex] = ((Score *)sweep.new_scores)[vertex] =
            (Score)probability_at(start, vertex, sweep.vertices);
}

/* The whole block calls this, once. */
static __device__ void store_block_total(struct sweep_totals mine, struct sweep_totals *total)
{
    __shared__ struct sweep_totals of_warps[BLOCK_WARPS];
    mine = {lanes_sum(mine.lost, WARP_THREADS), lanes_sum(mine.residual, WARP_THREADS)};
    if (warp_lane() == 0)
        of_warps[threadIdx.x / WARP_THREADS] = mine;
    __syncthreads();
    if (threadIdx.x != 0)
        return;
    for (uint32_t warp = 1; warp < BLOCK_WARPS; warp++)
        mine = {mine.lost + of_warps[warp].lost, mine.residual + of_warps[warp].residual};
    *total = mine;
}

template <class Score>
static __global__ void adopt_scores(const __grid_constant__ struct sweep sweep)
{
    struct sweep_totals sums = {};
    for (uint64_t v = thread_index(); v < sweep.vertices; v += gridDim.x * blockDim.x) {
        Score score = ((const Score *)sweep.new_scores)[v], before = ((Score *)sweep.scores)[v];
        uint32_t out_degree = sweep.out_degrees[v];
        ((Score *)sweep.scores)[v] = score;
        ((Score *)sweep.contributions)[v] = out_degree ? (Score)((double)score / out_degree) : 0;
        sums.lost += out_degree ? 0 : score;
        sums.residual += fabs((double)score - before);
    }
    store_block_total(sums, sweep.totals + 1 + blockIdx.x);
}

static __global__ void add_parts(struct sweep_totals *totals, uint32_t parts)
{
    struct sweep_totals sums = {};
    for (uint32_t part = 1 + threadIdx.x; part <= parts; part += BLOCK_THREADS)
        sums = {sums.lost + totals[part].lost, sums.residual + totals[part].residual};
    store_block_total(sums, totals);
}

void sweep_start(struct gpu_stream *stream, const struct sweep &sweep, const double *start)
{
    launch_each(stream, sweep.is_double ? set_first_scores<double> : set_first_scores<float>,
                sweep.vertices, sweep, start);
}

void sweep_block(struct gpu_stream *stream, const struct sweep &sweep,
                 const struct pull_block &block)
{
    if (block.extent.arcs > sweep.piece_arcs)
        launch_each(stream, sweep.is_double ? sum_later_pieces<double> : sum_later_pieces<float>,
                    divide_up(block.extent.arcs, sweep.piece_arcs) * WARP_THREADS, sweep, block);
    launch_each(stream, sweep.is_double ? pull_rows<double> : pull_rows<float>,
                (uint64_t)block.extent.rows * ROW_LANES, sweep, block);
}

double sweep_finish(struct gpu_stream *stream, const struct sweep &sweep)
{
    uint32_t parts =
        (uint32_t)smaller<uint64_t>(divide_up(sweep.vertices, BLOCK_THREADS), SWEEP_PARTS);
    launch(stream, sweep.is_double ? adopt_scores<double> : adopt_scores<float>, parts,
           BLOCK_THREADS, sweep);
    launch(stream, add_parts, 1, BLOCK_THREADS, sweep.totals, parts);
    return stream_read(stream, sweep.totals).residual;
}
