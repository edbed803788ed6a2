/* The link between a running job and whoever watches it: stop requests go in; progress, memory
 * held and timings come out. Any thread may call these functions. A zeroed value is ready. */
#pragma once

#include "runtime/error.h"

struct progress {
    const char *phase;    /* A string literal, or NULL before the job has begun. */
    uint64_t done, total; /* In the phase's own units; total is 0 where unknown. */
};

struct control {
    /* Shared between threads: use the functions below. */
    int stop;
    struct progress progress;
    int64_t held_bytes;
    bool has_pulse;

    double pulse_seen_at; /* Only for control_silence_ms(). */

    /* Written only by the thread that is running the job. */
    double prepare_ms;  /* Building indexes, or waiting for another job to. */
    double transfer_ms; /* Copying to and from the device. */
};

/* `why` is ERR_CANCELLED, ERR_TIMEOUT or ERR_DEVICE_FAULT. The first request stands. */
void control_stop(struct control *control, enum error_kind why);
bool control_stopped(const struct control *control);
/* False, with the reason in `err`, once the job has been asked to stop. */
bool control_check(const struct control *control, struct error *err);

/* A heartbeat for the watchdog. control_stopped() and control_check() send one too. */
void control_pulse(const struct control *control);
/* The time since a call of this function last found a new heartbeat. So it must be called
 * regularly, and by only one thread. */
double control_silence_ms(struct control *control);

void control_report(struct control *control, const char *phase, uint64_t done, uint64_t total);
struct progress control_progress(const struct control *control);

/* Engines record what a job takes from their budget and gives back, so that admission does not
 * count memory twice, once as reserved and once as used. */
void control_hold(struct control *control, int64_t bytes);
uint64_t control_held(const struct control *control);

/* A monotonic clock. */
double now_ms(void);
