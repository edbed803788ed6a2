#include "server/loop/alarm.h"

#include <stdlib.h>

struct alarm {
    uv_timer_t timer;
    void (*ring)(void *context);
    void *context;
};

static void on_timer(uv_timer_t *timer)
{
    struct alarm *alarm = (struct alarm *)timer;
    alarm->ring(alarm->context);
}

struct alarm *alarm_set(uv_loop_t *loop, uint64_t after_ms, uint64_t repeat_ms,
                        void (*ring)(void *context), void *context)
{
    struct alarm *alarm = malloc(sizeof *alarm);
    if (!alarm)
        return NULL;
    *alarm = (struct alarm){.ring = ring, .context = context};
    uv_timer_init(loop, &alarm->timer);
    uv_update_time(loop);
    uv_timer_start(&alarm->timer, on_timer, after_ms + 1, repeat_ms); /* The clock rounds down. */
    return alarm;
}

static void on_closed(uv_handle_t *handle)
{
    free(handle);
}

void alarm_cancel(struct alarm **alarm)
{
    if (*alarm)
        uv_close((uv_handle_t *)*alarm, on_closed);
    *alarm = NULL;
}
