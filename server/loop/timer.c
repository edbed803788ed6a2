#include "server/loop/timer.h"

#include <stdlib.h>

struct timer {
    uv_timer_t handle;
    void (*fire)(void *context);
    void *context;
};

static void on_timer(uv_timer_t *handle)
{
    struct timer *timer = (struct timer *)handle;
    timer->fire(timer->context);
}

struct timer *timer_start(uv_loop_t *loop, uint64_t after_ms, uint64_t repeat_ms,
                          void (*fire)(void *context), void *context)
{
    struct timer *timer = malloc(sizeof *timer);
    if (!timer)
        return NULL;
    *timer = (struct timer){.fire = fire, .context = context};
    uv_timer_init(loop, &timer->handle);
    uv_update_time(loop);
    uv_timer_start(&timer->handle, on_timer, after_ms + 1, repeat_ms); /* The clock rounds down. */
    return timer;
}

static void on_closed(uv_handle_t *handle)
{
    free(handle);
}

void timer_cancel(struct timer **timer)
{
    if (*timer)
        uv_close((uv_handle_t *)*timer, on_closed);
    *timer = NULL;
}
