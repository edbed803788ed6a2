/* Counts the cliques in a batch of matrices. A block takes a band, so that its warps share one
 * matrix in the cache, and each warp takes a row and goes depth-first from there. The last three
 * vertices of a clique are never visited: they are the triangles within a set.
 *
 * One row can take days, so when the slice's time is up every warp saves its stack, and the next
 * launch carries on from there. */
#include "gpu/match/summation/clique_tail.cuh"

enum {
    MOST_BLOCKS_PER_MULTIPROCESSOR = 8,
    RESIDENT_BLOCKS = 4, /* More resident blocks would leave each too few registers. */
    SHARED_STACK_WORDS = 128,
    WORDS_BETWEEN_CLOCKS = 1024,
    STRIP_ROWS = BLOCK_WARPS,
    STRIPS = 32 / STRIP_ROWS,
};

struct walk_totals {
    uint64_t tickets, found, unfinished_blocks;
};

struct walk {
    const uint32_t *matrix;
    uint32_t *stack;
    uint32_t *rows; /* [TAIL_ROWS], in shared memory. */
    uint32_t frame_words, last_frame;
    uint32_t frames; /* In use. */
    uint32_t started, cycles, effort;
    uint64_t found;
    const uint32_t *starts; /* Of the matrix's parts, if it has any. */
};

/* The same for the whole warp. */
static __forceinline__ __device__ bool time_is_up(struct walk *walk, uint32_t effort)
{
    if ((walk->effort += effort) < WORDS_BETWEEN_CLOCKS)
        return false;
    walk->effort = 0;
    return __ballot_sync(WHOLE_WARP, (uint32_t)clock() - walk->started >= walk->cycles);
}

static __forceinline__ __device__ uint32_t last_member_below(const uint32_t *members,
                                                             uint32_t limit)
{
    for (; limit; limit = (limit - 1) / 32 * 32)
        if (uint32_t bits = members[(limit - 1) / 32] << (31 - (limit - 1) % 32))
            return limit - 1 - __clz((int)bits);
    return NOT_FOUND;
}

/* Chooses `row`: the next frame gets those of `members`, or of everyone, that are joined to it.
 * Returns whether that frame needs walking. */
static __forceinline__ __device__ bool choose(struct walk *walk, const uint32_t *members,
                                              uint32_t row)
{
    uint32_t *frame = walk->stack + walk->frames * walk->frame_words, words = row / 32 + 1;
    const uint32_t *joined = walk->matrix + row_start(row);
    uint32_t count = 0;
    __syncwarp(WHOLE_WARP);
    for (uint32_t word = warp_lane(); word < words; word += WARP_THREADS) {
        uint32_t bits = __ldg(joined + word * TILE_WORDS) & (members ? members[word] : ~0U);
        frame[1 + word] = bits;
        count += __popc(bits);
    }
    if (warp_lane() == 0)
        frame[0] = row;
    __syncwarp(WHOLE_WARP);
    return __reduce_add_sync(WHOLE_WARP, count) >= walk->last_frame - walk->frames + 3;
}

/* Lists the last members below `limit`, falling, and returns how many: up to TAIL_ROWS. */
static __forceinline__ __device__ uint32_t list_last_members(const uint32_t *members,
                                                             uint32_t limit, uint32_t *rows)
{
    uint32_t count = 0;
    __syncwarp(WHOLE_WARP);
    for (; limit && count < TAIL_ROWS; limit = (limit - 1) / 32 * 32) {
        uint32_t bits = members[(limit - 1) / 32] << (31 - (limit - 1) % 32);
        uint32_t place = count + __popc(bits >> (31 - warp_lane())) - 1;
        if (bits << warp_lane() >> 31 && place < TAIL_ROWS)
            rows[place] = limit - 1 - warp_lane();
        count += __popc(bits);
    }
    __syncwarp(WHOLE_WARP);
    return smaller<uint32_t>(count, TAIL_ROWS);
}

/* Each of these two works on the top frame until it must stop or go deeper, and returns the frame's
 * new limit, or NOT_FOUND if it is spent. */
template <bool HAS_PARTS>
static __forceinline__ __device__ uint32_t count_triangles(struct walk *walk, const uint32_t *frame,
                                                           bool *must_stop)
{
    for (uint32_t limit = frame[0];;) {
        uint32_t count = list_last_members(frame + 1, limit, walk->rows);
        if (count < 3) /* They have no triangle, and no member comes before them. */
            return NOT_FOUND;
        if (HAS_PARTS && walk->rows[0] < walk->starts[2])
            return NOT_FOUND;
        uint32_t first = quad_index(), second = first + QUADS, words = walk->rows[0] / 32 + 1;
        walk->found += count_tails<HAS_PARTS>(
            walk->matrix, frame + 1, tail_row_of(walk->matrix, walk->rows[first], first < count),
            tail_row_of(walk->matrix, walk->rows[second], second < count),
            tail_bounds_of<HAS_PARTS>(walk->starts, words));
        limit = walk->rows[count - 1];
        *must_stop = time_is_up(walk, (words + 4) * (words + 4));
        if (count < TAIL_ROWS || (HAS_PARTS && limit <= walk->starts[2]))
            return NOT_FOUND;
        if (*must_stop)
            return limit;
    }
}

template <bool HAS_PARTS>
static __forceinline__ __device__ uint32_t choose_in_turn(struct walk *walk, const uint32_t *frame,
                                                          bool *must_stop, bool *goes_deeper)
{
    uint32_t row = frame[0];
    while (!*goes_deeper && !*must_stop && (row = last_member_below(frame + 1, row)) != NOT_FOUND) {
        if (HAS_PARTS && row < walk->starts[walk->last_frame - walk->frames + 3])
            return NOT_FOUND;
        *goes_deeper = choose(walk, frame + 1, row);
        *must_stop = time_is_up(walk, row / 32 + 4);
    }
    return row;
}

/* Walks until the stack is empty. False if the time runs out first. */
template <bool HAS_PARTS> static __forceinline__ __device__ bool walk_on(struct walk *walk)
{
    while (walk->frames) {
        uint32_t *frame = walk->stack + (walk->frames - 1) * walk->frame_words;
        bool goes_deeper = false, must_stop = false;
        uint32_t limit = walk->frames > walk->last_frame
                             ? count_triangles<HAS_PARTS>(walk, frame, &must_stop)
                             : choose_in_turn<HAS_PARTS>(walk, frame, &must_stop, &goes_deeper);
        if (limit == NOT_FOUND) {
            walk->frames--;
        } else {
            if (warp_lane() == 0)
                frame[0] = limit;
            __syncwarp(WHOLE_WARP);
            walk->frames += goes_deeper;
        }
        if (must_stop)
            return false;
    }
    return true;
}

/* False if the time ran out first. */
template <bool HAS_PARTS>
static __forceinline__ __device__ bool walk_band(struct walk *walk, struct band_cursor *cursor)
{
    while (walk_on<HAS_PARTS>(walk)) {
        int left = warp_lane() == 0 ? atomicAdd(&cursor->rows_left, -1) : 0;
        if ((left = __shfl_sync(WHOLE_WARP, left, 0)) <= 0)
            return true;
        uint32_t row = cursor->first_row + left - 1;
        if (HAS_PARTS && row < walk->starts[walk->last_frame + 3])
            return true;
        walk->frames += choose(walk, NULL, row);
    }
    return false;
}

static __device__ void copy_by_warp(uint32_t *to, const uint32_t *from, uint32_t words)
{
    for (uint32_t i = warp_lane(); i < words; i += WARP_THREADS)
        to[i] = from[i];
    __syncwarp(WHOLE_WARP);
}

static __host__ __device__ uint64_t band_of_ticket(const struct clique_walkers &walkers,
                                                   uint64_t ticket)
{
    return ticket < walkers.cut_bands * STRIPS ? ticket / STRIPS
                                               : ticket - walkers.cut_bands * (STRIPS - 1);
}

/* Takes the next band, or a strip of one, which may have no rows. False if there are no more. */
static __device__ bool take_band(const struct matrices &matrices,
                                 const struct clique_walkers &walkers, struct band_cursor *cursor)
{
    for (;;) {
        uint64_t ticket = atomic_add(&walkers.totals->tickets, 1);
        uint64_t band = matrices.batch.first_item + band_of_ticket(walkers, ticket);
        if (band >= matrices.batch.end_item)
            return false;
        uint32_t root = matrices.band_roots[band];
        if (!root)
            continue;
        bool is_strip = ticket < walkers.cut_bands * STRIPS;
        uint32_t first_row = (uint32_t)(band - matrices.band_starts[root]) * 32 +
                             (is_strip ? (uint32_t)ticket % STRIPS * STRIP_ROWS : 0);
        if (walkers.has_parts && first_row + 32 <= part_starts(matrices, root)[walkers.size - 2])
            continue;
        int rows = (int)(rows_of(matrices, root) - first_row);
        *cursor = {root, first_row, smaller(rows, is_strip ? (int)STRIP_ROWS : 32)};
        return true;
    }
}

template <bool STACK_IS_SHARED, bool HAS_PARTS>
static __global__ void __launch_bounds__(BLOCK_THREADS, RESIDENT_BLOCKS)
    walk_matrices(const __grid_constant__ struct matrices matrices, struct clique_walkers walkers,
                  uint32_t cycles)
{
    __shared__ uint32_t stacks[BLOCK_WARPS][SHARED_STACK_WORDS];
    __shared__ uint32_t rows[BLOCK_WARPS][TAIL_ROWS];
    __shared__ struct band_cursor cursor;
    __shared__ uint32_t stopped_warps;
    __shared__ bool goes_on;
    uint32_t warp = threadIdx.x / WARP_THREADS;
    uint32_t *saved = saved_stack(walkers, (uint64_t)blockIdx.x * BLOCK_WARPS + warp);
    struct walk walk = {NULL,
                        STACK_IS_SHARED ? stacks[warp] : saved + STACK_HEAD_WORDS,
                        rows[warp],
                        walkers.frame_words,
                        walkers.size - 5,
                        saved[0],
                        (uint32_t)clock(),
                        cycles};
    if (STACK_IS_SHARED)
        copy_by_warp(walk.stack, saved + STACK_HEAD_WORDS, walk.frames * walk.frame_words);
    if (threadIdx.x == 0) {
        cursor = walkers.cursors[blockIdx.x];
        stopped_warps = 0;
    }
    __syncthreads();

    do {
        if (cursor.root) /* Vertex 0 has no list, so this says that the block has a band. */
            walk.matrix = matrix_of(matrices, cursor.root);
        if (HAS_PARTS && cursor.root)
            walk.starts = part_starts(matrices, cursor.root);
        if (cursor.root && !walk_band<HAS_PARTS>(&walk, &cursor) && warp_lane() == 0)
            atomicAdd(&stopped_warps, 1U);
        __syncthreads();
        if (threadIdx.x == 0) {
            bool has_time = !cursor.root || (uint32_t)clock() - walk.started < cycles;
            if (!stopped_warps)
                cursor.root = 0;
            goes_on = !stopped_warps && has_time && take_band(matrices, walkers, &cursor);
        }
        __syncthreads();
    } while (goes_on);

    if (STACK_IS_SHARED)
        copy_by_warp(saved + STACK_HEAD_WORDS, walk.stack, walk.frames * walk.frame_words);
    if (warp_lane() == 0)
        saved[0] = walk.frames;
    if (threadIdx.x == 0) {
        walkers.cursors[blockIdx.x] = cursor;
        if (stopped_warps)
            atomic_add(&walkers.totals->unfinished_blocks, 1);
    }
    warp_add(&walkers.totals->found, walk.found);
}

static uint32_t frame_words(uint32_t longest)
{
    return 1 + (uint32_t)divide_up(longest, 32);
}

static uint64_t block_bytes(uint32_t size, uint32_t longest)
{
    return sizeof(struct band_cursor) +
           BLOCK_WARPS * (STACK_HEAD_WORDS + (size - 4) * frame_words(longest)) * sizeof(uint32_t);
}

uint64_t walkers_bytes(const struct gpu_engine *engine, uint32_t size, uint32_t longest,
                       uint64_t spare_bytes)
{
    uint64_t one = block_bytes(size, longest);
    return larger(
        one, smaller(one * engine->multiprocessors * MOST_BLOCKS_PER_MULTIPROCESSOR, spare_bytes));
}

static auto kernel_for(const struct gpu_stream *stream, const struct clique_walkers *walkers)
{
    bool is_shared = walkers->stack_words <= stream->tuning->frame_words;
    if (walkers->has_parts)
        return is_shared ? walk_matrices<true, true> : walk_matrices<false, true>;
    return is_shared ? walk_matrices<true, false> : walk_matrices<false, false>;
}

struct clique_walkers walkers_new(struct gpu_stream *stream, struct pass *pass, uint32_t size,
                                  uint32_t longest, uint64_t bands)
{
    uint64_t affordable = walkers_bytes(stream->engine, size, longest, pass->spare_bytes) /
                          block_bytes(size, longest);
    struct clique_walkers walkers = {size, pass->query.roles.count > 1, 0,
                                     (size - 4) * frame_words(longest), frame_words(longest)};
    walkers.blocks = resident_blocks(
        stream, kernel_for(stream, &walkers), BLOCK_THREADS,
        (uint32_t)smaller(affordable, pass->is_distributed ? bands * STRIPS : bands));
    walkers.cut_bands = pass->is_distributed ? walkers.blocks * stream->tuning->cut_bands : 0;
    walkers.cursors = arrays_add_zeroed<struct band_cursor>(stream, &pass->arrays, walkers.blocks);
    walkers.stacks = arrays_add_zeroed<uint32_t>(stream, &pass->arrays,
                                                 (uint64_t)walkers.blocks * BLOCK_WARPS *
                                                     (STACK_HEAD_WORDS + walkers.stack_words));
    walkers.totals = arrays_add<struct walk_totals>(stream, &pass->arrays, 1);
    return walkers;
}

uint64_t walkers_bands_begun(const struct clique_walkers *walkers)
{
    return walkers->tickets_taken ? band_of_ticket(*walkers, walkers->tickets_taken - 1) + 1 : 0;
}

void walkers_reset(struct gpu_stream *stream, struct clique_walkers *walkers)
{
    walkers->tickets_taken = 0;
    walkers->is_stalled = false;
    stream_zero(stream, walkers->totals, sizeof *walkers->totals);
}

double walkers_slice(struct gpu_stream *stream, const struct matrices *matrices,
                     struct clique_walkers *walkers, struct count *total)
{
    stream_give_way(stream);
    launch(stream, kernel_for(stream, walkers), walkers->blocks, BLOCK_THREADS, *matrices, *walkers,
           stream->engine->slice_cycles);
    struct walk_totals totals = stream_read(stream, walkers->totals);
    stream_zero(stream, &walkers->totals->found, sizeof totals - sizeof totals.tickets);
    count_add_wide(total, totals.found);
    uint64_t bands = matrices->batch.end_item - matrices->batch.first_item;
    uint64_t all = bands + smaller(bands, walkers->cut_bands) * (STRIPS - 1);
    uint64_t taken = smaller(totals.tickets, all);
    walkers->is_stalled = totals.unfinished_blocks && taken == walkers->tickets_taken;
    walkers->tickets_taken = taken;
    return fraction_done({taken - totals.unfinished_blocks, all});
}
