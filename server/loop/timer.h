/* A timer that can be cancelled without waiting for libuv to close it. Loop thread only. */
#pragma once

#include <uv.h>

struct timer;

/* Fires no sooner than `after_ms`, then every `repeat_ms` unless that is 0. NULL if memory is
 * short. It must be cancelled even after it has fired, which `fire` may do. */
struct timer *timer_start(uv_loop_t *loop, uint64_t after_ms, uint64_t repeat_ms,
                          void (*fire)(void *context), void *context);

/* Accepts a pointer to NULL, and leaves one. */
void timer_cancel(struct timer **timer);
