#include "gpu/triangles/bitmap.cuh"

#include "gpu/triangles/marks.cuh"

/* The kernels wait on memory, so they are held to the registers that let a multiprocessor fill. */
enum { RESIDENT_BLOCKS = MOST_RESIDENT_BLOCKS };

static __device__ uint32_t source_of(const struct dag &dag, const struct bitmap_plan &plan,
                                     struct visit visit)
{
    return row_of(plan.chunk_starts, dag.vertices, visit.first_chunk);
}

/* These three count the marked vertices of a chunk, and credit them if there is a tally. */
static __forceinline__ __device__ uint32_t hits_in_dense(const struct marks *marks, uint32_t index,
                                                         uint4 chunk, const struct tally *tally)
{
    uint4 marked = ((const uint4 *)marks->bits)[index];
    uint32_t hits[] = {chunk.x & marked.x, chunk.y & marked.y, chunk.z & marked.z,
                       chunk.w & marked.w};
    uint32_t found = 0;
#pragma unroll
    for (uint32_t i = 0; i < 4; i++) {
        found += __popc(hits[i]);
        if (tally)
            tally_add_bits(*tally, vertex_of(index * DENSE_PER_CHUNK + i * 32), hits[i]);
    }
    return found;
}

static __forceinline__ __device__ uint32_t hits_in_head(const struct marks *marks, uint4 chunk,
                                                        const struct tally *tally)
{
    uint32_t hits = head_hits(marks, chunk);
    for (uint32_t rest = tally ? hits : 0; rest;) {
        uint32_t item = take_highest_bit(&rest) % HEAD_PER_CHUNK;
        uint64_t four =
            item & 4 ? (uint64_t)chunk.w << 32 | chunk.z : (uint64_t)chunk.y << 32 | chunk.x;
        tally_add(*tally, vertex_of((uint16_t)(four >> item % 4 * 16)), 1);
    }
    return __popc(hits);
}

static __forceinline__ __device__ uint32_t hits_in_tail(const struct marks *marks,
                                                        const struct tail &tail, uint4 chunk,
                                                        const struct tally *tally)
{
    uint32_t vertices[] = {chunk.x, chunk.y, chunk.z, chunk.w}, found = 0;
#pragma unroll
    for (uint32_t vertex : vertices) {
        uint32_t is_hit = tail_has(marks, tail, vertex);
        found += is_hit;
        if (tally && is_hit)
            post_add(&tally->per_vertex[vertex], 1);
    }
    return found;
}

/* A group of lanes for each visit, a chunk for each lane. With a tally the groups sum what they
 * find, so a warp goes on until its first group has ended, and the others make empty visits. */
template <bool WITH_TAIL>
static __forceinline__ __device__ uint64_t
stream_visits(const struct dag &dag, const struct bitmap_plan &plan, const struct bitmap_task &task,
              const struct marks *marks, const struct tail &tail, const struct tally *tally,
              uint64_t *per_list)
{
    uint32_t lanes = 1U << task.lanes_log2, groups = blockDim.x >> task.lanes_log2;
    const uint64_t *visits = plan.visits + task.first_visit;
    uint64_t total = 0;
    uint32_t i = threadIdx.x >> task.lanes_log2;
    uint32_t stop = task.visits + (tally ? warp_lane() >> task.lanes_log2 : 0);
    uint64_t upcoming = i < task.visits ? __ldcs(visits + i) : 0;
    while (i < stop) {
        struct visit visit = visit_unpack(upcoming);
        if ((i += groups) < task.visits)
            upcoming = __ldcs(visits + i);
        else if (tally)
            upcoming = 0;

        const uint4 *chunks = plan.chunks + visit.first_chunk;
        uint32_t head_end = visit.dense + visit.head, end = head_end, found = 0;
        if (WITH_TAIL)
            end = visit.tail < plan.tail_limit
                      ? head_end + visit.tail
                      : (uint32_t)plan.chunk_starts[source_of(dag, plan, visit) + 1] -
                            visit.first_chunk;
        for (uint32_t c = threadIdx.x & (lanes - 1); c < end; c += lanes) {
            uint4 chunk = __ldg(chunks + c);
            if (c < visit.dense)
                found += hits_in_dense(marks, c, chunk, tally);
            else if (!WITH_TAIL || c < head_end)
                found += hits_in_head(marks, chunk, tally);
            else
                found += hits_in_tail(marks, tail, chunk, tally);
        }
        total += found;
        if (tally) {
            found = lanes_sum(found, lanes);
            if (found && (threadIdx.x & (lanes - 1)) == 0)
                post_add(&per_list[visit.first_chunk], found);
        }
    }
    return total;
}

/* Returns this thread's part of the triangles of its block's tasks. */
static __forceinline__ __device__ uint64_t run_tasks(const struct slice &slice,
                                                     const struct dag &dag,
                                                     const struct bitmap_plan &plan,
                                                     const struct tally *tally, uint64_t *per_list)
{
    __shared__ struct marks marks;
    uint64_t total = 0;
    for (struct slice_cursor at = slice_begin(slice); slice_active(slice, at);
         slice_advance(slice, &at)) {
        struct bitmap_task task = plan.tasks[slice_task(slice, at)];
        struct tail tail = marks_set(&marks, dag, plan, task);
        uint64_t found = tail.list.length
                             ? stream_visits<true>(dag, plan, task, &marks, tail, tally, per_list)
                             : stream_visits<false>(dag, plan, task, &marks, tail, tally, per_list);
        total += found;
        if (tally)
            warp_add(&tally->per_vertex[task.middle], found);
    }
    return total;
}

static __global__ void __launch_bounds__(BLOCK_THREADS, RESIDENT_BLOCKS)
    count_total(struct slice slice, struct dag dag, struct bitmap_plan plan)
{
    slice_finish(slice, run_tasks(slice, dag, plan, NULL, NULL));
}

/* The first vertex of most triangles is among the greatest hubs, whatever the task. So a sixteenth
 * of the marks are tallied in shared memory, which leaves room for this many blocks. */
enum { MARKS_PER_TALLIED = 16, TALLYING_BLOCKS = 6 };

static __global__ void __launch_bounds__(BLOCK_THREADS, TALLYING_BLOCKS)
    count_per_vertex(struct slice slice, struct dag dag, struct bitmap_plan plan,
                     struct credits credits, uint64_t *per_list)
{
    __shared__ uint32_t near[MARK_WORDS / MARKS_PER_TALLIED * 32];
    uint32_t words = plan.head_limit / 32 / MARKS_PER_TALLIED + 1;
    struct tally tally = {near, vertex_of(0), words * 32, credits.per_vertex};
    tally_clear(tally);
    uint64_t total = run_tasks(slice, dag, plan, &tally, per_list);
    tally_flush(tally);
    slice_finish(slice, total);
}

static __global__ void credit_sources(struct bitmap_plan plan, uint32_t vertices,
                                      uint64_t *per_list, uint64_t *per_vertex)
{
    uint64_t vertex = thread_index();
    if (vertex >= vertices || plan.chunk_starts[vertex] == plan.chunk_starts[vertex + 1])
        return;
    per_vertex[vertex] += per_list[plan.chunk_starts[vertex]];
    per_list[plan.chunk_starts[vertex]] = 0;
}

/* What crediting a triangle's side v->w needs: where w stands in v's list, and counters near at
 * hand, since all of a task's triangles fall on that one list. */
enum { NEAR_COUNTERS = 2048 };

struct sides {
    uint16_t first_in_word[MARK_WORDS]; /* Set only for words with a mark. */
    uint32_t counters[NEAR_COUNTERS];
};

static __device__ void sides_begin(struct sides *sides, const uint32_t *list,
                                   const struct bitmap_task &task)
{
    for (uint32_t i = threadIdx.x; i < task.head_length; i += blockDim.x)
        if (i == 0 || mark_of(list[i]) / 32 != mark_of(list[i - 1]) / 32)
            sides->first_in_word[mark_of(list[i]) / 32] = (uint16_t)i;
    for (uint32_t i = threadIdx.x; i < smaller<uint32_t>(task.list_length, NEAR_COUNTERS);
         i += blockDim.x)
        sides->counters[i] = 0;
}

static __device__ uint32_t position_in_middle(const struct marks *marks, const struct sides *sides,
                                              const struct bitmap_plan &plan,
                                              const struct bitmap_task &task,
                                              const struct tail &tail, uint32_t vertex)
{
    if (vertex >= plan.head_limit)
        return tail_has(marks, tail, vertex) ? task.head_length + span_find(tail.list, vertex)
                                             : NOT_FOUND;
    uint32_t mark = mark_of(vertex);
    if (!head_has(marks, mark))
        return NOT_FOUND;
    return sides->first_in_word[mark / 32] +
           __popc(marks->bits[mark / 32] & ((1U << mark % 32) - 1));
}

/* Crediting u->w needs w's place in u's list, which a packed list does not keep. So a warp streams
 * the dag's own list, and its atomics fall on neighbouring counters. */
static __global__ void __launch_bounds__(BLOCK_THREADS)
    count_per_edge(struct slice slice, struct dag dag, struct bitmap_plan plan, uint32_t *per_edge)
{
    __shared__ struct marks marks;
    __shared__ struct sides sides;
    uint32_t warps = blockDim.x / WARP_THREADS;
    uint64_t total = 0;
    for (struct slice_cursor at = slice_begin(slice); slice_active(slice, at);
         slice_advance(slice, &at)) {
        struct bitmap_task task = plan.tasks[slice_task(slice, at)];
        sides_begin(&sides, dag.targets + task.list_start, task);
        struct tail tail = marks_set(&marks, dag, plan, task);

        for (uint32_t round = threadIdx.x / WARP_THREADS; round < task.visits;
             round += blockDim.x) {
            /* Each lane looks up one visit's list; then the warp takes them in turn. */
            uint32_t mine = round + warp_lane() * warps, length = 0;
            uint64_t start = 0;
            if (mine < task.visits) {
                struct visit visit = visit_unpack(plan.visits[task.first_visit + mine]);
                struct span list = successors(dag, source_of(dag, plan, visit));
                start = (uint64_t)(list.ids - dag.targets);
                length = count_below(list.ids, list.length, task.middle);
            }
            for (uint32_t turn = 0; turn < WARP_THREADS && round + turn * warps < task.visits;
                 turn++) {
                uint64_t first = __shfl_sync(WHOLE_WARP, start, (int)turn);
                uint64_t edge = first + __shfl_sync(WHOLE_WARP, length, (int)turn);
                uint32_t found = 0;
                for (uint64_t side = first + warp_lane(); side < edge; side += WARP_THREADS) {
                    uint32_t position =
                        position_in_middle(&marks, &sides, plan, task, tail, dag.targets[side]);
                    if (position == NOT_FOUND)
                        continue;
                    found++;
                    post_add(&per_edge[side], 1U);
                    if (position < NEAR_COUNTERS)
                        atomicAdd(&sides.counters[position], 1U);
                    else
                        post_add(&per_edge[task.list_start + position], 1U);
                }
                total += found;
                found = __reduce_add_sync(WHOLE_WARP, found);
                if (found && warp_lane() == 0)
                    post_add(&per_edge[edge], found);
            }
        }
        __syncthreads();
        for (uint32_t i = threadIdx.x; i < smaller<uint32_t>(task.list_length, NEAR_COUNTERS);
             i += blockDim.x)
            if (sides.counters[i])
                post_add(&per_edge[task.list_start + i], sides.counters[i]);
    }
    slice_finish(slice, total);
}

struct slice_result bitmap_run(struct gpu_stream *stream, const struct dag *dag,
                               const struct bitmap_plan *plan, uint64_t first, uint64_t end,
                               struct credits credits, uint64_t *per_list)
{
    if (credits.per_vertex)
        return slice_run(stream, count_per_vertex, BLOCK_THREADS, first, end, *dag, *plan, credits,
                         per_list);
    if (credits.per_edge)
        return slice_run(stream, count_per_edge, BLOCK_THREADS, first, end, *dag, *plan,
                         credits.per_edge);
    return slice_run(stream, count_total, (uint32_t)stream->tuning->bitmap_warps * WARP_THREADS,
                     first, end, *dag, *plan);
}

void bitmap_credit_sources(struct gpu_stream *stream, const struct dag *dag,
                           const struct bitmap_plan *plan, uint64_t *per_list, uint64_t *per_vertex)
{
    launch_each(stream, credit_sources, dag->vertices, *plan, dag->vertices, per_list, per_vertex);
}
