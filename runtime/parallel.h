/* The one pool of threads behind every parallel loop in the process. Any thread may use it.
 *
 * It takes the place of OpenMP, whose runtime keeps a team for each calling thread and ends the
 * process when it cannot start one. Here a loop that finds no thread free, and can start none, runs
 * on fewer. The pool takes at most half of host_limits().tasks, and its idle threads end. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* How many threads a loop should ask for: OMP_NUM_THREADS, or else the CPUs of host_limits(). */
uint32_t parallel_threads(void);
/* Changes that for the calling thread alone. */
void parallel_set_threads(uint32_t threads);

typedef void parallel_function(void *context, uint32_t index);

/* Calls `function` once for each index below `count`, and returns when all the calls have. Index 0
 * runs first, on the calling thread. The others run beside it if they get a thread, and otherwise
 * after it, so no call may wait for one that has not begun. A thread is free for other loops as
 * soon as its own call returns. */
void parallel_run(uint32_t count, parallel_function *function, void *context);

/* Fills the buffer of this index, and may block. False if there is nothing more to fill it with. */
typedef bool parallel_reader(void *context, uint32_t index);

/* For a stream that is read into `count` buffers, at least one. The calling thread alone calls
 * `read`, and each buffer that it fills goes to `function` on another thread, if there is one. So a
 * stream that falls silent holds no thread of the pool. */
void parallel_stream(uint32_t count, parallel_reader *read, parallel_function *function,
                     void *context);
