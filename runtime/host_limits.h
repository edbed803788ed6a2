/* How much of the machine this process may use. Any thread. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct host_limits {
    uint64_t memory_bytes;
    uint64_t cpus; /* At least 1. A quota of one and a half counts as two. */
    /* Threads and processes, or UINT64_MAX. Other processes of the same user or control group count
     * against it too, so fewer may be left. */
    uint64_t tasks;
    bool group_limits_memory; /* To less than the machine has. */
};

/* The lowest of what the machine, the CPU affinity, RLIMIT_NPROC and the control groups allow, as
 * they were at the first call. */
struct host_limits host_limits(void);

/* The lowest limits of a process's control groups (version 1 or 2) and of their ancestors, with
 * UINT64_MAX where there is none. `process` is its directory, such as /proc/self. */
struct host_limits cgroup_limits(const char *process);
