/* The absolute time that pthread_cond_timedwait() and its like take. */
#pragma once

#include <time.h>

static inline struct timespec deadline_after(clockid_t clock, double ms)
{
    const long ns_per_second = 1000000000;
    struct timespec now;
    clock_gettime(clock, &now);
    long ns = now.tv_nsec + (long)(ms * 1e6);
    return (struct timespec){now.tv_sec + ns / ns_per_second, ns % ns_per_second};
}
