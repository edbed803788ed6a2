/* Each vertex pulls from its own list, so scores need no atomics. Every sum is taken in an order
 * that is fixed by the lists and the grid, so the same query gives the same bits. */
#include "gpu/pagerank/iterate.cuh"

#include "gpu/pagerank/table.cuh"

extern "C" {
#include "graph/shape_fault.h"
}

/* ---- The ways in which a warp sums the contributions along its lists */

enum { THREADS = 1024, WARPS = THREADS / WARP_THREADS, ARCS_PER_LANE = 8 };
enum {
    /* Reads that a lane has under way. More crowd each other out of the L1 cache. */
    STAGED_PER_LANE = 6,
    /* A longer list would keep the other lanes waiting for its own. */
    LONGEST_STAGED = 64,
};

/* Reads from the L2 cache bound an iteration. In a skewed graph most are of a few vertices'
 * contributions, so a block keeps a stretch of those in shared memory. */
template <class Score> struct contribution_cache {
    const Score *all;
    uint32_t first, count;

    /* The whole block calls this, after a barrier since the cache was last read. */
    __device__ void fill(uint32_t new_first, uint32_t new_count)
    {
        first = new_first;
        count = new_count;
#pragma unroll 8
        for (uint32_t i = threadIdx.x; i < count; i += THREADS)
            dynamic_shared<Score>()[i] = all[first + i];
        __syncthreads();
    }

    __device__ Score of(uint32_t vertex) const
    {
        if (vertex - first < count)
            return dynamic_shared<Score>()[vertex - first];
        return vertex != NO_NODE ? __ldg(all + vertex) : 0;
    }
};

/* One lane's part of `count` arcs. */
template <class Score, bool WEIGHTED>
static __forceinline__ __device__ double
sum_arcs(const struct iteration &it, const contribution_cache<Score> &contributions, uint64_t first,
         uint32_t count, uint32_t lane, uint32_t lanes)
{
    const uint32_t *sources = it.pull.sources + first;
    double sum = 0;
    for (uint32_t i = lane; i < count; i += ARCS_PER_LANE * lanes) {
        uint32_t from[ARCS_PER_LANE];
        Score loaded[ARCS_PER_LANE];
#pragma unroll
        for (uint32_t j = 0; j < ARCS_PER_LANE; j++)
            from[j] = i + j * lanes < count ? __ldcs(sources + i + j * lanes) : NO_NODE;
#pragma unroll
        for (uint32_t j = 0; j < ARCS_PER_LANE; j++)
            loaded[j] = contributions.of(from[j]);
#pragma unroll
        for (uint32_t j = 0; j < ARCS_PER_LANE; j++)
            sum += WEIGHTED && from[j] != NO_NODE
                       ? loaded[j] * __ldcs(it.weights.probabilities + first + i + j * lanes)
                       : loaded[j];
    }
    return sum;
}

/* Likewise of a list's pieces. One warp has all of a hub's, so it must not wait for each. */
static __forceinline__ __device__ double sum_of_pieces(const double *piece_sums, uint32_t count,
                                                       uint32_t lane, uint32_t lanes)
{
    double sum = 0;
    for (uint32_t i = lane; i < count; i += ARCS_PER_LANE * lanes) {
        double parts[ARCS_PER_LANE];
#pragma unroll
        for (uint32_t j = 0; j < ARCS_PER_LANE; j++)
            parts[j] = i + j * lanes < count ? __ldg(piece_sums + i + j * lanes) : 0;
#pragma unroll
        for (uint32_t j = 0; j < ARCS_PER_LANE; j++)
            sum += parts[j];
    }
    return sum;
}

/* One lane in `spacing` brings a list, and gets its sum. The warp takes them in groups of lanes
 * that suit the longest. A list that is in pieces comes as those. */
template <class Score, bool WEIGHTED>
static __forceinline__ __device__ double
sum_lists(const struct iteration &it, const contribution_cache<Score> &contributions,
          uint64_t first, uint32_t count, bool is_in_pieces, uint32_t spacing)
{
    uint32_t longest = warp_max(count), lanes = spacing;
    while (lanes < WARP_THREADS && lanes * ARCS_PER_LANE < longest)
        lanes *= 2;
    uint32_t in_pieces = __ballot_sync(WHOLE_WARP, is_in_pieces);
    uint32_t lane = warp_lane() & (lanes - 1);
    double mine = 0;
    for (uint32_t turn = 0; turn < lanes && longest; turn += spacing) {
        int owner = (int)(warp_lane() - lane + turn);
        uint64_t its_first = __shfl_sync(WHOLE_WARP, first, owner);
        uint32_t its_count = __shfl_sync(WHOLE_WARP, count, owner);
        double sum =
            in_pieces >> owner & 1
                ? sum_of_pieces(it.piece_sums + its_first, its_count, lane, lanes)
                : sum_arcs<Score, WEIGHTED>(it, contributions, its_first, its_count, lane, lanes);
        sum = lanes_sum(sum, lanes);
        mine = lane == turn ? sum : mine;
    }
    return mine;
}

/* The same for short lists that lie end to end from `start`. The warp reads all their contributions
 * as one list, which takes the fewest cache lines, and then each lane adds up its own. */
template <class Score>
static __forceinline__ __device__ double sum_staged(const struct iteration &it,
                                                    const Score *contributions, uint64_t start,
                                                    uint32_t arcs, uint32_t first, uint32_t count)
{
    Score *staged = dynamic_shared<Score>() + it.near_contributions +
                    threadIdx.x / WARP_THREADS * it.staged_arcs;
    const uint32_t *sources = it.pull.sources + start;
    for (uint32_t i = warp_lane(); i < arcs; i += STAGED_PER_LANE * WARP_THREADS) {
        uint32_t from[STAGED_PER_LANE];
        Score loaded[STAGED_PER_LANE];
#pragma unroll
        for (uint32_t j = 0; j < STAGED_PER_LANE; j++)
            from[j] = i + j * WARP_THREADS < arcs ? __ldcs(sources + i + j * WARP_THREADS) : 0;
#pragma unroll
        for (uint32_t j = 0; j < STAGED_PER_LANE; j++)
            loaded[j] = __ldg(contributions + from[j]);
#pragma unroll
        for (uint32_t j = 0; j < STAGED_PER_LANE; j++)
            if (i + j * WARP_THREADS < arcs)
                staged[i + j * WARP_THREADS] = loaded[j];
    }
    __syncwarp(WHOLE_WARP);
    double sum = 0;
#pragma unroll 4
    for (uint32_t i = 0; i < count; i++)
        sum += staged[first + i];
    __syncwarp(WHOLE_WARP);
    return sum;
}

/* ---- The kernels */

/* Leaves a warp enough pieces to outweigh the barriers of a task. */
enum { WIDEST_SPACING = 8 };

static __device__ uint32_t tasks_of_tile(const struct iteration &it, uint32_t tile)
{
    uint64_t pieces = it.own.end_piece[tile] - it.own.first_piece[tile];
    return (uint32_t)divide_up(pieces * it.piece_spacing, THREADS);
}

/* A task's pieces are all from one tile. Which block takes it changes no sum. */
template <class Score, bool WEIGHTED>
static __global__ void __launch_bounds__(THREADS)
    sum_pieces(const __grid_constant__ struct iteration it, const Score *contributions)
{
    __shared__ uint32_t taken;
    const struct pull_csr &pull = it.pull;
    contribution_cache<Score> cache = {contributions};
    uint32_t tile = 0, first_task = 0, cached_tile = 0;
    while (!it.state->has_converged) {
        __syncthreads();
        if (threadIdx.x == 0)
            taken = atomicAdd(&it.state->tasks_taken, 1U);
        __syncthreads();
        uint32_t task = taken;
        for (uint32_t tasks;
             tile <= pull.tiles && task >= first_task + (tasks = tasks_of_tile(it, tile)); tile++)
            first_task += tasks;
        if (tile > pull.tiles)
            return;
        if (tile != cached_tile) {
            uint32_t first = (tile - 1) * pull.tile_vertices;
            cache.fill(first, smaller(it.near_contributions, pull.vertices - first));
            cached_tile = tile;
        }
        uint64_t i = it.own.first_piece[tile] +
                     (uint64_t)(task - first_task) * (THREADS / it.piece_spacing) +
                     threadIdx.x / it.piece_spacing;
        bool has_piece = threadIdx.x % it.piece_spacing == 0 && i < it.own.end_piece[tile];
        struct piece piece = has_piece ? pull.pieces[i] : (struct piece){};
        double sum = sum_lists<Score, WEIGHTED>(it, cache, piece.first_arc, piece.arcs, false,
                                                it.piece_spacing);
        if (piece.arcs)
            it.piece_sums[piece.sum] = sum;
    }
}

/* Has barriers. The result is thread 0's. */
static __device__ struct block_sums block_total(struct block_sums mine)
{
    __shared__ struct block_sums of_warps[WARPS];
    mine = {lanes_sum(mine.lost, WARP_THREADS), lanes_sum(mine.residual, WARP_THREADS)};
    __syncthreads();
    if (warp_lane() == 0)
        of_warps[threadIdx.x / WARP_THREADS] = mine;
    __syncthreads();
    for (uint32_t warp = 1; threadIdx.x == 0 && warp < WARPS; warp++)
        mine = {mine.lost + of_warps[warp].lost, mine.residual + of_warps[warp].residual};
    return mine;
}

/* The last block to finish adds up what all have found. */
static __device__ void finish_iteration(const struct iteration &it, struct block_sums mine,
                                        bool is_start)
{
    __shared__ bool is_last;
    mine = block_total(mine);
    if (threadIdx.x == 0) {
        it.block_sums[blockIdx.x] = mine;
        __threadfence();
        is_last = atomicAdd(&it.state->blocks_finished, 1U) == gridDim.x - 1;
        __threadfence();
    }
    __syncthreads();
    if (!is_last)
        return;
    mine = {};
    for (uint32_t block = threadIdx.x; block < gridDim.x; block += THREADS)
        mine = {mine.lost + __ldcg(&it.block_sums[block].lost),
                mine.residual + __ldcg(&it.block_sums[block].residual)};
    mine = block_total(mine);
    if (threadIdx.x == 0)
        *it.state = {mine.lost, mine.residual, it.state->iterations + !is_start,
                     !is_start && mine.residual < it.tolerance, 0};
}

/* Returns the part of the score that has no arc to leave by. */
template <class Score>
static __device__ double set_score(const struct iteration &it, uint64_t vertex, uint32_t out_degree,
                                   Score score, Score *contributions)
{
    ((Score *)it.scores)[vertex] = score;
    if (out_degree || it.weights.probabilities)
        contributions[vertex] = out_degree ? (Score)((double)score / out_degree) : 0;
    return out_degree ? 0 : score;
}

static __device__ double probability_of(const double *distribution, uint64_t vertex, double uniform)
{
    return distribution ? distribution[vertex] : uniform;
}

template <class Score>
static __global__ void __launch_bounds__(THREADS)
    set_start(const __grid_constant__ struct iteration it, const double *start)
{
    struct block_sums sums = {};
    for (uint64_t v = thread_index(); v < it.pull.vertices; v += gridDim.x * blockDim.x)
        sums.lost += set_score(it, v, it.weights.out_degrees[v],
                               (Score)probability_of(start, v, 1.0 / it.pull.vertices),
                               (Score *)it.contributions[0]);
    finish_iteration(it, sums, true);
}

/* The sum of the contributions to `vertex`. The whole warp calls this, for vertices in a run. */
template <class Score, bool WEIGHTED>
static __forceinline__ __device__ double pull_contributions(const struct iteration &it,
                                                            const contribution_cache<Score> &cache,
                                                            uint64_t vertex)
{
    const struct pull_csr &pull = it.pull;
    uint64_t first = pull.offsets[smaller<uint64_t>(vertex, it.own.end)];
    uint32_t count = (uint32_t)(pull.offsets[smaller<uint64_t>(vertex + 1, it.own.end)] - first);
    if (!WEIGHTED && it.staged_arcs) {
        uint64_t start = __shfl_sync(WHOLE_WARP, first, 0);
        uint32_t arcs =
            __reduce_add_sync(WHOLE_WARP, count <= LONGEST_STAGED ? count : it.staged_arcs + 1);
        if (arcs <= it.staged_arcs)
            return sum_staged(it, cache.all, start, arcs, (uint32_t)(first - start), count);
    }
    bool is_in_pieces = count > pull.long_arcs;
    if (is_in_pieces) {
        first = pull.piece_starts[vertex];
        count = (uint32_t)(pull.piece_starts[vertex + 1] - first);
    }
    return sum_lists<Score, WEIGHTED>(it, cache, first, count, is_in_pieces, 1);
}

template <class Score, bool WEIGHTED>
static __global__ void __launch_bounds__(THREADS)
    pull_scores(const __grid_constant__ struct iteration it, const Score *contributions,
                Score *next_contributions)
{
    if (it.state->has_converged)
        return;
    contribution_cache<Score> cache = {contributions};
    cache.fill(0, it.near_contributions);
    const double lost = it.state->lost, uniform = 1.0 / it.pull.vertices;
    struct block_sums sums = {};
    for (uint64_t v = it.own.first + thread_index(); v - warp_lane() < it.own.end;
         v += gridDim.x * blockDim.x) {
        bool exists = v < it.own.end;
        uint32_t out_degree = exists ? __ldcs(it.weights.out_degrees + v) : 0;
        Score last_score = exists ? __ldcs((const Score *)it.scores + v) : 0;
        double pulled = pull_contributions<Score, WEIGHTED>(it, cache, v);
        if (!exists)
            continue;
        Score score =
            (Score)(it.damping * (pulled + lost * probability_of(it.dangling, v, uniform)) +
                    (1 - it.damping) * probability_of(it.personalization, v, uniform));
        sums.residual += fabs((double)score - last_score);
        sums.lost += set_score(it, v, out_degree, score, next_contributions);
    }
    finish_iteration(it, sums, false);
}

template <class Score>
static __global__ void adopt_scores(const __grid_constant__ struct iteration it,
                                    struct iteration_state state, void *contributions)
{
    uint64_t v = thread_index();
    if (v == 0)
        *it.state = state;
    if (v < it.pull.vertices && (v < it.own.first || v >= it.own.end))
        set_score(it, v, it.weights.out_degrees[v], ((const Score *)it.scores)[v],
                  (Score *)contributions);
}

uint32_t iteration_blocks(const struct gpu_engine *engine, uint32_t vertices)
{
    return (uint32_t)smaller<uint64_t>(divide_up(vertices, THREADS), engine->multiprocessors);
}

void iteration_arrange(const struct gpu_engine *engine, struct iteration *it)
{
    uint64_t room = contribution_cache_bytes(engine) / score_bytes(it->is_double);
    it->near_contributions = (uint32_t)smaller<uint64_t>(it->pull.heavy, room);
    if (!it->weights.probabilities)
        it->staged_arcs =
            (uint32_t)smaller((room - it->near_contributions) / WARPS, engine->tuning.staged_arcs);
    uint64_t wanted_threads = engine->multiprocessors * engine->tuning.piece_tasks * THREADS;
    it->piece_spacing = 1;
    while (it->piece_spacing < WIDEST_SPACING &&
           it->pull.piece_count * it->piece_spacing < wanted_threads)
        it->piece_spacing *= 2;
    it->blocks = iteration_blocks(engine, it->pull.vertices);
}

void iteration_start(struct gpu_stream *stream, const struct iteration *it, const double *start)
{
    launch(stream, it->is_double ? set_start<double> : set_start<float>, it->blocks, THREADS, *it,
           start);
}

template <class Score, bool WEIGHTED>
static void queue_typed(struct gpu_stream *stream, const struct iteration *it, uint32_t done)
{
    const Score *contributions = (const Score *)it->contributions[done % 2];
    uint32_t shared_bytes = it->near_contributions * sizeof(Score);
    launch_shared(stream, sum_pieces<Score, WEIGHTED>,
                  smaller<uint64_t>(divide_up(it->pull.piece_count * it->piece_spacing, THREADS),
                                    stream->engine->multiprocessors),
                  THREADS, shared_bytes, *it, contributions);
    launch_shared(stream, pull_scores<Score, WEIGHTED>, it->blocks, THREADS,
                  shared_bytes + WARPS * it->staged_arcs * sizeof(Score), *it, contributions,
                  (Score *)it->contributions[1 - done % 2]);
}

void iteration_queue(struct gpu_stream *stream, const struct iteration *it, uint32_t done)
{
    if (it->weights.probabilities)
        (it->is_double ? queue_typed<double, true> : queue_typed<float, true>)(stream, it, done);
    else
        (it->is_double ? queue_typed<double, false> : queue_typed<float, false>)(stream, it, done);
}

void iteration_adopt(struct gpu_stream *stream, const struct iteration *it,
                     struct iteration_state state)
{
    launch_each(stream, it->is_double ? adopt_scores<double> : adopt_scores<float>,
                it->pull.vertices, *it, state, it->contributions[state.iterations % 2]);
}
