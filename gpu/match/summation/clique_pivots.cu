/* Counts the cliques in a batch of matrices by pivoting. Each warp takes a root and goes
 * depth-first. Once a frame has at most 32 candidates, their rows and the rest of the stack fit in
 * the warp's registers.
 *
 * The work under a root cannot be foreseen. So a launch also ends soon after many warps have run
 * out, and the others then turn their stacks into tasks for the next. No warp waits for another. */
#include "gpu/match/summation/clique_frames.cuh"

#include <utility>

enum {
    RESIDENT_BLOCKS = 4,
    WARP_TASKS = 8, /* Room for tasks, for each warp. */
    /* Leaves of the commonest kinds are counted in shared memory. */
    NEAR_HELD = 16,
    NEAR_PIVOTS = 128,
    STEPS_BETWEEN_CLOCKS = 16,
    IDLE_CHECKS = 4, /* In a round. */
};

struct pivot_totals {
    uint64_t tickets;
    uint32_t idle_warps, unfinished_warps, new_tasks;
};

struct pivoting {
    const struct clique_pivoters &pivoters;
    uint32_t (*near)[NEAR_PIVOTS];
    uint32_t *members; /* [32], in shared memory. */
    struct frame *stack;
    uint32_t frames; /* In use. They all have one root. */
    struct square square;
    uint32_t started, next_check, steps;
};

static __device__ void add_far(const struct clique_pivoters &pivoters, uint32_t held,
                               uint32_t pivots, uint64_t leaves)
{
    atomic_add_wide(&pivoters.counts[(uint64_t)held * pivoters.columns + pivots], leaves);
}

/* Adds leaves that hold 0, 1 and 2 more vertices than `held`. */
static __forceinline__ __device__ void add_leaves(const struct pivoting &at, uint32_t held,
                                                  uint32_t pivots, uint32_t empty, uint32_t single,
                                                  uint64_t pairs)
{
    uint64_t leaves = warp_lane() == 0 ? empty : warp_lane() == 1 ? single : pairs;
    if (warp_lane() > 2 || !leaves)
        return;
    held += warp_lane();
    if (held < NEAR_HELD && pivots < NEAR_PIVOTS) /* Leaves what 32 bits cannot hold. */
        leaves = (atomicAdd(&at.near[held][pivots], (uint32_t)leaves) + leaves) >> 32 << 32;
    if (leaves)
        add_far(at.pivoters, held, pivots, leaves);
}

/* The same for the whole warp. */
static __forceinline__ __device__ bool must_stop(struct pivoting *at, uint32_t steps)
{
    if ((at->steps += steps) < STEPS_BETWEEN_CLOCKS)
        return false;
    at->steps = 0;
    const struct clique_pivoters &pivoters = at->pivoters;
    uint32_t elapsed = __shfl_sync(WHOLE_WARP, (uint32_t)clock() - at->started, 0);
    if (elapsed >= pivoters.slice_cycles)
        return true;
    if (elapsed < at->next_check)
        return false;
    at->next_check = elapsed + pivoters.round_cycles / IDLE_CHECKS;
    uint32_t idle = *(volatile uint32_t *)&pivoters.totals->idle_warps;
    return __ballot_sync(WHOLE_WARP, 2 * idle >= gridDim.x * BLOCK_WARPS);
}

/* Gives lane i the i-th candidate, and returns its row among the candidates. */
static __forceinline__ __device__ uint32_t gather_rows(const struct pivoting &at,
                                                       struct frame *frame, uint32_t count)
{
    for (uint32_t word = 0, listed = 0; listed < count; word++) {
        uint32_t bits = candidates_of(frame)[word];
        if (bits >> warp_lane() & 1)
            at.members[listed + __popc(bits & ((1U << warp_lane()) - 1))] = word * 32 + warp_lane();
        listed += __popc(bits);
    }
    __syncwarp(WHOLE_WARP);
    const uint32_t *words =
        square_row(at.square, warp_lane() < count ? at.members[warp_lane()] : 0);
    uint32_t row = 0;
#pragma unroll 4
    for (uint32_t i = 0; i < count; i++)
        row |= (__ldg(words + at.members[i] / 32 * TILE_WORDS) >> at.members[i] % 32 & 1) << i;
    __syncwarp(WHOLE_WARP);
    return row;
}

/* A frame in registers. Its sets are of lanes. */
struct narrow_frame {
    uint32_t candidates, apart, pivots;
};

/* False if the frame is settled, or has no clique that is wanted. */
static __forceinline__ __device__ bool examine_narrow(const struct pivoting &at, uint32_t row,
                                                      uint32_t held, struct narrow_frame *frame)
{
    uint32_t count = __popc(frame->candidates);
    if (count < candidates_needed(at.pivoters.sizes, held, frame->pivots))
        return false;
    uint32_t degree = __popc(row & frame->candidates);
    bool is_other = frame->candidates >> warp_lane() & 1 && degree + 1 < count;
    uint32_t others = __ballot_sync(WHOLE_WARP, is_other), universal = count - __popc(others);
    frame->pivots += universal;
    degree = is_other ? degree - universal : 0;
    uint32_t best = __reduce_max_sync(WHOLE_WARP, degree * 32 + warp_lane());
    if (is_settled(at.pivoters.sizes, held, best / 32)) {
        add_leaves(at, held, frame->pivots, 1, __popc(others),
                   __reduce_add_sync(WHOLE_WARP, degree) / 2);
        return false;
    }
    uint32_t needed = candidates_needed(at.pivoters.sizes, held, frame->pivots);
    if (best / 32 + 1 < needed)
        return false;
    frame->candidates = __ballot_sync(WHOLE_WARP, degree && degree + 1 >= needed);
    if (needed <= 1 && frame->candidates != others) /* Those that were dropped are isolated. */
        add_leaves(at, held, frame->pivots, 0, __popc(frame->candidates ^ others), 0);
    frame->apart =
        frame->candidates & ~__shfl_sync(WHOLE_WARP, row, (int)(best % 32)) & ~(1U << best % 32);
    return true;
}

static __forceinline__ __device__ struct narrow_frame from_lane(struct narrow_frame frame,
                                                                uint32_t lane)
{
    return {__shfl_sync(WHOLE_WARP, frame.candidates, (int)lane),
            __shfl_sync(WHOLE_WARP, frame.apart, (int)lane),
            __shfl_sync(WHOLE_WARP, frame.pivots, (int)lane)};
}

static __forceinline__ __device__ void push_narrow(struct pivoting *at, uint32_t root,
                                                   uint32_t held, struct narrow_frame narrow)
{
    struct frame *frame = frame_at(at->pivoters, at->stack, at->frames++);
    uint32_t member = narrow.candidates >> warp_lane() & 1 ? at->members[warp_lane()] : NOT_FOUND;
    for (uint32_t word = 0; word < at->square.words; word++) {
        uint32_t bits = __reduce_add_sync(WHOLE_WARP, member / 32 == word ? 1U << member % 32 : 0);
        if (warp_lane() == 0)
            candidates_of(frame)[word] = bits;
    }
    set_head(frame, {root, held, narrow.pivots, NOT_FOUND});
}

/* Counts a frame that has been taken off the stack. Lane d keeps the frame at depth d. If the warp
 * must stop, it puts those on the stack and returns false. */
static __forceinline__ __device__ bool count_narrow(struct pivoting *at, struct frame *frame,
                                                    struct frame head, uint32_t count)
{
    uint32_t row = gather_rows(*at, frame, count), depth = 0;
    struct narrow_frame top = {(uint32_t)((UINT64_C(1) << count) - 1), 0, head.pivots}, kept = {};
    do {
        if (!examine_narrow(*at, row, head.held + depth, &top)) {
            if (depth == 0)
                return true;
            top = from_lane(kept, --depth);
        }
        if (top.apart) {
            uint32_t member = 31 - __clz((int)top.apart);
            top.apart ^= 1U << member;
            top.candidates ^= 1U << member;
            if (warp_lane() == depth++)
                kept = top;
            top.candidates &= __shfl_sync(WHOLE_WARP, row, (int)member);
        }
    } while (!must_stop(at, 1));
    if (warp_lane() == depth)
        kept = top;
    for (uint32_t below = 0; below <= depth; below++)
        push_narrow(at, head.root, head.held + below, from_lane(kept, below));
    return false;
}

/* One step on the top frame. False if the warp must stop. */
static __forceinline__ __device__ bool take_step(struct pivoting *at)
{
    const struct clique_pivoters &pivoters = at->pivoters;
    struct frame *frame = frame_at(pivoters, at->stack, at->frames - 1), head = *frame;
    if (head.best != NOT_FOUND) {
        if (uint32_t member = drop_apart(at->square, frame, head.best); member != NOT_FOUND) {
            hold(at->square, frame, head, member, frame_at(pivoters, frame, 1));
            frame = frame_at(pivoters, frame, 1);
            head.held++;
            at->frames++;
        }
    }
    uint32_t count = count_candidates(frame, at->square.words);
    uint32_t needed = candidates_needed(pivoters.sizes, head.held, head.pivots);
    at->frames--;
    if (!head.root || count < needed)
        return !must_stop(at, 2);
    if (count <= pivoters.narrow_candidates)
        return count_narrow(at, frame, head, count) && !must_stop(at, 8);

    struct survey survey =
        survey_frame(at->square, frame, count, needed, frame_at(pivoters, frame, 1));
    head.pivots += survey.universal;
    if (is_settled(pivoters.sizes, head.held, survey.best_degree)) {
        add_leaves(*at, head.held, head.pivots, 1, survey.others, survey.edges);
    } else if (survey.best_degree + survey.universal + 1 >= needed) {
        set_head(frame, {head.root, head.held, head.pivots, survey.best});
        at->frames++;
    }
    return !must_stop(at, STEPS_BETWEEN_CLOCKS);
}

static __device__ void copy_frame(struct frame *to, struct frame *from, struct frame head,
                                  uint32_t words)
{
    for (uint32_t word = warp_lane(); word < words; word += WARP_THREADS)
        candidates_of(to)[word] = candidates_of(from)[word];
    set_head(to, head);
}

/* Tickets are for the tasks, if there are any, and otherwise for the bands. */
static __host__ __device__ uint64_t all_tickets(const struct matrices &matrices,
                                                const struct clique_pivoters &pivoters)
{
    return pivoters.task_count ? pivoters.task_count
                               : matrices.batch.end_item - matrices.batch.first_item;
}

/* Puts a root or a task on the empty stack. False if there are no more. */
static __forceinline__ __device__ bool take_work(const struct matrices &matrices,
                                                 struct pivoting *at)
{
    const struct clique_pivoters &pivoters = at->pivoters;
    while (!at->frames) {
        uint64_t ticket = warp_lane() == 0 ? atomic_add(&pivoters.totals->tickets, 1) : 0;
        if ((ticket = __shfl_sync(WHOLE_WARP, ticket, 0)) >= all_tickets(matrices, pivoters))
            return false;
        uint64_t band = matrices.batch.first_item + ticket;
        struct frame *task =
            pivoters.task_count ? frame_at(pivoters, pivoters.tasks, ticket) : NULL;
        uint32_t root = task ? task->root : matrices.band_roots[band];
        if (!root || (!task && band != matrices.band_starts[root]))
            continue;
        at->square = square_of(matrices, root);
        at->frames = 1;
        if (task)
            copy_frame(at->stack, task, *task, at->square.words);
        else
            open_root(at->stack, root, rows_of(matrices, root));
    }
    return true;
}

/* Turns frames into tasks for as long as there is room, the shallowest first. */
static __device__ void share_stack(struct pivoting *at)
{
    const struct clique_pivoters &pivoters = at->pivoters;
    for (uint32_t depth = 0; depth < at->frames; depth++) {
        struct frame *frame = frame_at(pivoters, at->stack, depth), head = *frame;
        if (!head.root)
            continue;
        uint32_t parts = head.best == NOT_FOUND ? 0 : count_apart(at->square, frame, head.best);
        uint32_t place = warp_lane() == 0 ? atomicAdd(&pivoters.totals->new_tasks, parts + 1) : 0;
        place = __shfl_sync(WHOLE_WARP, place, 0);
        for (; parts && place < pivoters.task_capacity; parts--, place++)
            hold(at->square, frame, head, drop_apart(at->square, frame, head.best),
                 frame_at(pivoters, pivoters.next_tasks, place));
        if (place >= pivoters.task_capacity)
            return;
        copy_frame(frame_at(pivoters, pivoters.next_tasks, place), frame, head, at->square.words);
        set_head(frame, {0, 0, 0, NOT_FOUND});
    }
    at->frames = 0;
}

static __global__ void __launch_bounds__(BLOCK_THREADS, RESIDENT_BLOCKS)
    pivot_matrices(const __grid_constant__ struct matrices matrices,
                   const __grid_constant__ struct clique_pivoters pivoters)
{
    __shared__ uint32_t near[NEAR_HELD][NEAR_PIVOTS], members[BLOCK_WARPS][32];
    for (uint32_t i = threadIdx.x; i < NEAR_HELD * NEAR_PIVOTS; i += BLOCK_THREADS)
        near[i / NEAR_PIVOTS][i % NEAR_PIVOTS] = 0;
    uint32_t *saved_frames = &pivoters.frames[thread_index() / WARP_THREADS];
    struct pivoting at = {pivoters, near, members[threadIdx.x / WARP_THREADS], own_stack(pivoters),
                          *saved_frames};
    if (uint32_t root = at.frames ? frame_at(pivoters, at.stack, at.frames - 1)->root : 0)
        at.square = square_of(matrices, root);
    else /* Any frames that are left have been given away. */
        at.frames = 0;
    __syncthreads();
    at.started = (uint32_t)clock();
    at.next_check = pivoters.round_cycles;

    bool has_work;
    while ((has_work = take_work(matrices, &at)) && take_step(&at))
        ;
    /* Once the tickets have run out, the next launch is sure to read the new tasks. */
    uint64_t tickets = *(volatile uint64_t *)&pivoters.totals->tickets;
    if (__ballot_sync(WHOLE_WARP, tickets >= all_tickets(matrices, pivoters)))
        share_stack(&at);
    if (warp_lane() == 0) {
        *saved_frames = at.frames;
        if (at.frames || !has_work)
            atomicAdd(has_work ? &pivoters.totals->unfinished_warps : &pivoters.totals->idle_warps,
                      1U);
    }
    __syncthreads();
    for (uint32_t i = threadIdx.x; i < NEAR_HELD * NEAR_PIVOTS; i += BLOCK_THREADS)
        if (uint32_t leaves = near[i / NEAR_PIVOTS][i % NEAR_PIVOTS])
            add_far(pivoters, i / NEAR_PIVOTS, i % NEAR_PIVOTS, leaves);
}

static uint32_t frame_stride(uint32_t longest)
{
    return 1 + (uint32_t)divide_up(longest, 8 * sizeof(struct frame));
}

/* Each frame holds more vertices than the one below it, and a survey needs one more. */
static uint64_t block_bytes(struct clique_sizes sizes, uint32_t longest)
{
    uint64_t frames = leaves_rows(sizes, longest) + 2 * WARP_TASKS;
    return BLOCK_WARPS * (frames * frame_stride(longest) * sizeof(struct frame) + sizeof(uint32_t));
}

static uint64_t blocks_bytes(const struct gpu_engine *engine, struct clique_sizes sizes,
                             uint32_t longest, uint64_t spare_bytes)
{
    uint64_t one = block_bytes(sizes, longest);
    return larger(one, smaller(one * engine->multiprocessors * RESIDENT_BLOCKS, spare_bytes));
}

uint64_t pivoters_bytes(const struct gpu_engine *engine, struct clique_sizes sizes,
                        uint32_t longest, uint64_t spare_bytes)
{
    return blocks_bytes(engine, sizes, longest, spare_bytes) +
           leaves_bytes(leaves_rows(sizes, longest), longest + 1);
}

struct clique_pivoters pivoters_new(struct gpu_stream *stream, struct pass *pass, uint32_t longest)
{
    struct arrays *arrays = &pass->arrays;
    struct clique_sizes sizes = clique_sizes_of(pass->query);
    struct clique_pivoters pivoters = {sizes,
                                       (uint32_t)stream->tuning->narrow_candidates,
                                       stream->engine->slice_cycles,
                                       (uint32_t)stream->tuning->pivot_round_cycles,
                                       frame_stride(longest),
                                       leaves_rows(sizes, longest),
                                       longest + 1};
    uint64_t affordable = blocks_bytes(stream->engine, sizes, longest, pass->spare_bytes) /
                          block_bytes(sizes, longest);
    pivoters.blocks = resident_blocks(stream, pivot_matrices, BLOCK_THREADS, (uint32_t)affordable);
    uint64_t warps = (uint64_t)pivoters.blocks * BLOCK_WARPS;
    uint64_t cells = (uint64_t)pivoters.depth * pivoters.columns;
    pivoters.task_capacity = (uint32_t)warps * WARP_TASKS;
    uint64_t task_room = (uint64_t)pivoters.task_capacity * pivoters.frame_stride;
    pivoters.tasks = arrays_add<struct frame>(
        stream, arrays, 2 * task_room + warps * pivoters.depth * pivoters.frame_stride);
    char *zeros = arrays_add_zeroed<char>(stream, arrays,
                                          cells * sizeof(uint128_t) + sizeof(struct pivot_totals) +
                                              warps * sizeof(uint32_t));
    if (stream->failed)
        return {};
    pivoters.next_tasks = pivoters.tasks + task_room;
    pivoters.stacks = pivoters.next_tasks + task_room;
    pivoters.counts = (uint128_t *)zeros;
    pivoters.totals = (struct pivot_totals *)(pivoters.counts + cells);
    pivoters.frames = (uint32_t *)(pivoters.totals + 1);
    return pivoters;
}

/* The head comes whole from the host. Asked to build an aligned struct that begins with the first
 * member of a large parameter, nvcc 13.0 copies the parameter's first bytes instead. */
static __global__ void put_subset(struct clique_pivoters pivoters, struct frame head,
                                  const __grid_constant__ struct clique_subset subset)
{
    *pivoters.tasks = head;
    for (uint32_t word = 0; word < (pivoters.frame_stride - 1) * 4; word++)
        candidates_of(pivoters.tasks)[word] = word < SUBSET_WORDS ? subset.members[word] : 0;
}

void pivoters_reset(struct gpu_stream *stream, struct clique_pivoters *pivoters,
                    const struct clique_subset *subset)
{
    pivoters->tickets_taken = pivoters->launches = 0;
    pivoters->task_count = subset->root ? 1 : 0;
    struct frame head = {subset->root, subset->held, subset->pivots, NOT_FOUND};
    launch(stream, put_subset, pivoters->task_count, 1, *pivoters, head, *subset);
}

uint64_t pivoters_bands_begun(const struct clique_pivoters *pivoters)
{
    return pivoters->task_count ? UINT64_MAX : pivoters->tickets_taken;
}

static double run_round(struct gpu_stream *stream, const struct matrices *matrices,
                        struct clique_pivoters *pivoters)
{
    size_t kept = pivoters->tickets_taken ? sizeof pivoters->totals->tickets : 0;
    stream_zero(stream, (char *)pivoters->totals + kept, sizeof *pivoters->totals - kept);
    stream_give_way(stream);
    launch(stream, pivot_matrices, pivoters->blocks, BLOCK_THREADS, *matrices, *pivoters);
    struct pivot_totals totals = stream_read(stream, pivoters->totals);
    uint64_t all = all_tickets(*matrices, *pivoters);
    pivoters->tickets_taken = smaller(totals.tickets, all);
    if (totals.new_tasks) {
        std::swap(pivoters->tasks, pivoters->next_tasks);
        pivoters->task_count = smaller(totals.new_tasks, pivoters->task_capacity);
        pivoters->tickets_taken = 0;
    } else if (totals.tickets >= all && !totals.unfinished_warps) {
        return 1;
    }
    /* What lies under the last roots is unknown, so the other half goes by ever more slowly. */
    const double launches_for_half = 1e3;
    double launches = (double)++pivoters->launches;
    double roots = pivoters->task_count ? 1 : fraction_done({pivoters->tickets_taken, all});
    return (roots + launches / (launches + launches_for_half)) / 2;
}

double pivoters_slice(struct gpu_stream *stream, const struct matrices *matrices,
                      struct clique_pivoters *pivoters)
{
    double until = now_ms() + short_launches_ms(stream);
    for (;;)
        if (double done = run_round(stream, matrices, pivoters);
            done == 1 || stream->failed || now_ms() >= until)
            return done;
}

/* One block. Takes the waiting task that has the most candidates, of those that fit a subset. */
static __global__ void take_task(const __grid_constant__ struct matrices matrices,
                                 struct clique_pivoters pivoters, struct clique_subset *subset)
{
    __shared__ unsigned long long best;
    if (threadIdx.x == 0)
        best = 0;
    __syncthreads();
    for (uint64_t i = pivoters.tickets_taken + threadIdx.x; i < pivoters.task_count;
         i += blockDim.x) {
        struct frame *task = frame_at(pivoters, pivoters.tasks, i);
        uint32_t words = task->root ? square_of(matrices, task->root).words : 0, count = 0;
        bool fits = true;
        for (uint32_t word = 0; word < words; word++) {
            count += __popc(candidates_of(task)[word]);
            fits &= word < SUBSET_WORDS || !candidates_of(task)[word];
        }
        if (count && fits)
            atomicMax(&best, (unsigned long long)count << 32 | i);
    }
    __syncthreads();
    if (threadIdx.x != 0)
        return;
    subset->root = 0;
    if (!best)
        return;
    struct frame *task = frame_at(pivoters, pivoters.tasks, (uint32_t)best);
    *subset = {task->root, 0, task->held, task->pivots};
    for (uint32_t word = 0; word < SUBSET_WORDS && word < square_of(matrices, task->root).words;
         word++)
        subset->members[word] = candidates_of(task)[word];
    task->root = 0;
}

struct clique_subset pivoters_split_off(struct gpu_stream *stream, const struct matrices *matrices,
                                        const struct clique_pivoters *pivoters)
{
    if (!pivoters->launches) /* Work must not be passed round for ever. */
        return {};
    struct clique_subset *subset = (struct clique_subset *)stream->mailbox;
    launch(stream, take_task, 1, BLOCK_THREADS, *matrices, *pivoters, subset);
    return stream_wait(stream) && subset->root ? *subset : clique_subset{};
}

struct leaf_table *leaves_new(struct gpu_stream *stream, struct clique_sizes sizes,
                              uint32_t longest)
{
    uint32_t rows = leaves_rows(sizes, longest);
    auto *table = (struct leaf_table *)host_zeroed<char>(stream, leaves_bytes(rows, longest + 1));
    if (table) {
        table->rows = rows;
        table->columns = longest + 1;
    }
    return table;
}

void pivoters_collect(struct gpu_stream *stream, const struct pass *pass,
                      const struct clique_pivoters *pivoters)
{
    struct leaf_table *found = leaves_new(stream, pivoters->sizes, pivoters->columns - 1);
    if (!found)
        return;
    stream_download(stream, found->counts, pivoters->counts,
                    (uint64_t)found->rows * found->columns * sizeof *found->counts);
    if (pass->leaves)
        leaves_add(pass->leaves, found);
    else
        leaves_count(found, pass->query.size, &pass->sums[SUM_CLIQUES]);
    free(found);
}
