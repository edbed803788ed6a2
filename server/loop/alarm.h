/* A timer that can be cancelled without waiting for libuv to close it. Loop thread only. */
#pragma once

#include <uv.h>

struct alarm;

/* Rings no sooner than `after_ms`, then every `repeat_ms` unless that is 0. NULL if memory is
 * short. It must be cancelled even after it has rung, which `ring` may do. */
struct alarm *alarm_set(uv_loop_t *loop, uint64_t after_ms, uint64_t repeat_ms,
                        void (*ring)(void *context), void *context);

/* Accepts a pointer to NULL, and leaves one. */
void alarm_cancel(struct alarm **alarm);
