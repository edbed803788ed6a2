#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

struct deadline {
    int64_t at_ms; /* Negative for none. */
    bool passed;   /* The last wait has been handed out. */
};

static inline int64_t monotonic_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static inline struct deadline deadline_after(int timeout_ms)
{
    return (struct deadline){.at_ms = timeout_ms < 0 ? -1 : monotonic_ms() + timeout_ms};
}

/* How long the next wait may take, as poll() wants it, or false if time is up. A wait of 0 is
 * given once: a timeout of 0 still gets a try, and a peer that never pauses cannot outlast one. */
static inline bool deadline_next_wait(struct deadline *deadline, int *wait_ms)
{
    *wait_ms = -1;
    if (deadline->at_ms < 0)
        return true;
    if (deadline->passed)
        return false;
    int64_t left = deadline->at_ms - monotonic_ms();
    deadline->passed = left <= 0;
    *wait_ms = deadline->passed ? 0 : (int)left;
    return true;
}
