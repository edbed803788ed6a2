/* Long work in short launches. Blocks take numbered tasks from a counter until the slice's time is
 * up, and the tasks done are always a prefix of the range. Between launches the host can stop the
 * job, report progress, or let another job have the card. A kernel reads:
 *
 *     for (struct slice_cursor at = slice_begin(slice); slice_active(slice, at);
 *          slice_advance(slice, &at))
 *         found += work on task slice_task(slice, at), with the whole block;
 *     slice_finish(slice, found);
 */
#pragma once

#include "gpu/kernel.cuh"

/* The last block writes this straight to the host, which saves a copy. */
struct slice_result {
    uint64_t tasks_done, found;
};

struct slice {
    uint64_t first;
    uint32_t tasks, cycles;
    struct slice_state *state;
    struct slice_result *result;
};

struct slice_cursor {
    uint32_t task, parity;
    uint32_t started, upcoming; /* Thread 0 only. */
};

/* The ticket is drawn a task ahead, so that its round trip to memory is hidden. */
static inline __device__ void slice_draw(const struct slice &slice, struct slice_cursor *at)
{
    at->upcoming = slice.tasks;
    if (threadIdx.x == 0 && at->task < slice.tasks && gridDim.x < slice.tasks &&
        (uint32_t)clock() - at->started < slice.cycles)
        at->upcoming = gridDim.x + atomicAdd(&slice.state->tickets, 1U);
}

static inline __device__ struct slice_cursor slice_begin(const struct slice &slice)
{
    struct slice_cursor at = {blockIdx.x, 0, (uint32_t)clock(), 0};
    slice_draw(slice, &at);
    return at;
}

static inline __device__ bool slice_active(const struct slice &slice, struct slice_cursor at)
{
    return at.task < slice.tasks;
}

static inline __device__ uint64_t slice_task(const struct slice &slice, struct slice_cursor at)
{
    return slice.first + at.task;
}

/* Also a barrier for the block. Two slots in turn spare it a second one. */
static inline __device__ void slice_advance(const struct slice &slice, struct slice_cursor *at)
{
    __shared__ uint32_t announced[2];
    at->parity ^= 1;
    if (threadIdx.x == 0)
        announced[at->parity] = at->upcoming;
    __syncthreads();
    at->task = announced[at->parity];
    slice_draw(slice, at);
}

static inline __device__ void slice_finish(const struct slice &slice, uint64_t found)
{
    struct slice_state *state = slice.state;
    warp_add(&state->found, found);
    __threadfence();
    __syncthreads();
    if (threadIdx.x == 0 && atomicAdd(&state->blocks_finished, 1U) == gridDim.x - 1) {
        __threadfence();
        slice.result->found = atomicExch((unsigned long long *)&state->found, 0ULL);
        slice.result->tasks_done =
            smaller(gridDim.x + atomicExch(&state->tickets, 0U), slice.tasks);
        state->blocks_finished = 0;
    }
}

/* No more blocks than run at once: one that started late would stretch the slice. */
template <class Kernel>
static uint32_t resident_blocks(struct gpu_stream *stream, Kernel kernel, uint32_t threads,
                                uint32_t wanted)
{
    int resident = 1;
    if (wanted > stream->engine->multiprocessors)
        stream_check(stream, cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident, kernel,
                                                                           (int)threads, 0));
    /* A kernel that does not fit must still be launched, so that the job fails. */
    return smaller(wanted, stream->engine->multiprocessors * (uint32_t)larger(resident, 1));
}

/* Starts one slice of the tasks [first, end), which must not be empty. Nothing may be read from the
 * card before slice_wait(). */
template <class... Parameters, class... Arguments>
static void slice_start(struct gpu_stream *stream, void (*kernel)(struct slice, Parameters...),
                        uint32_t threads, uint64_t first, uint64_t end, Arguments... arguments)
{
    struct slice slice = {
        first, (uint32_t)smaller<uint64_t>(end - first, INT32_MAX), stream->engine->slice_cycles,
        (struct slice_state *)stream->slice_state->address, (struct slice_result *)stream->mailbox};
    uint32_t blocks = resident_blocks(stream, kernel, threads, slice.tasks);
    if (blocks >= stream->engine->multiprocessors) /* Fewer leave room for others anyway. */
        stream_give_way(stream);
    launch(stream, kernel, blocks, threads, slice, arguments...);
}

static inline struct slice_result slice_wait(struct gpu_stream *stream)
{
    return stream_wait(stream) ? *(struct slice_result *)stream->mailbox : slice_result{0, 0};
}

template <class... Parameters, class... Arguments>
static struct slice_result slice_run(struct gpu_stream *stream,
                                     void (*kernel)(struct slice, Parameters...), uint32_t threads,
                                     uint64_t first, uint64_t end, Arguments... arguments)
{
    slice_start(stream, kernel, threads, first, end, arguments...);
    return slice_wait(stream);
}

/* A step that is made of short launches begins no more of them after so long. */
static inline double short_launches_ms(const struct gpu_stream *stream)
{
    const double fraction_of_slice = 0.25;
    return fraction_of_slice * (double)stream->tuning->slice_us / 1000;
}

/* Tasks that are worked through slice by slice. */
struct task_range {
    uint64_t next, end;
};

/* Runs a slice if any task remains, and returns what it found. */
template <class... Parameters, class... Arguments>
static uint64_t slice_next(struct gpu_stream *stream, void (*kernel)(struct slice, Parameters...),
                           struct task_range *tasks, Arguments... arguments)
{
    if (tasks->next == tasks->end)
        return 0;
    struct slice_result result =
        slice_run(stream, kernel, BLOCK_THREADS, tasks->next, tasks->end, arguments...);
    tasks->next += result.tasks_done;
    return result.found;
}

static inline double fraction_done(struct task_range tasks)
{
    return tasks.end ? (double)tasks.next / (double)tasks.end : 1;
}
