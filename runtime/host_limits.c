/* libuv 1.44 sees no CPU quota and no limit on tasks, and only version 1's memory limit. */
#include "runtime/host_limits.h"

#include "runtime/arithmetic.h"

#include <inttypes.h>
#include <limits.h>
#include <mntent.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

static void lower_to(uint64_t *limit, uint64_t value)
{
    if (value > 0 && value < *limit)
        *limit = value;
}

static FILE *open_in(const char *directory, const char *name)
{
    char path[PATH_MAX];
    int length = snprintf(path, sizeof path, "%s/%s", directory, name);
    return length < (int)sizeof path ? fopen(path, "re") : NULL;
}

/* The first or second number in a file. 0 if there is none, or it is "max" or -1. */
static uint64_t read_number(const char *directory, const char *name, int index)
{
    int64_t numbers[2];
    FILE *file = open_in(directory, name);
    if (!file)
        return 0;
    int count = fscanf(file, "%" SCNd64 " %" SCNd64, &numbers[0], &numbers[1]);
    fclose(file);
    return index < count && numbers[index] > 0 ? (uint64_t)numbers[index] : 0;
}

static uint64_t cpus_of_quota(uint64_t quota, uint64_t period)
{
    return period ? divide_up(quota, period) : 0;
}

/* A group has only the files of its own version and controllers. */
static void read_group(const char *group, struct host_limits *limits)
{
    lower_to(&limits->memory_bytes, read_number(group, "memory.max", 0));
    lower_to(&limits->memory_bytes, read_number(group, "memory.limit_in_bytes", 0));
    lower_to(&limits->cpus,
             cpus_of_quota(read_number(group, "cpu.max", 0), read_number(group, "cpu.max", 1)));
    lower_to(&limits->cpus, cpus_of_quota(read_number(group, "cpu.cfs_quota_us", 0),
                                          read_number(group, "cpu.cfs_period_us", 0)));
    lower_to(&limits->tasks, read_number(group, "pids.max", 0));
}

/* Reads `group` and its ancestors. A mount shows only the hierarchy below `root`, which in a
 * container is often the group itself. */
static void read_ancestry(const char *mount_point, const char *root, const char *group,
                          struct host_limits *limits)
{
    size_t hidden = strcmp(root, "/") == 0 ? 0 : strlen(root);
    bool is_shown = strncmp(group, root, hidden) == 0;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s%s", mount_point, is_shown ? group + hidden : "");
    for (char *slash = path + strlen(path); slash;
         slash = strrchr(path + strlen(mount_point), '/')) {
        *slash = '\0';
        read_group(path, limits);
    }
}

/* Version 2 has one hierarchy, whose `controller` is "". A mount of version 1 has its controllers
 * among its options. proc(5) gives the format of mountinfo. */
static void read_hierarchy(FILE *mounts, const char *controller, const char *group,
                           struct host_limits *limits)
{
    char *line = NULL, root[1024], mount_point[1024], type[16], options[256];
    size_t size;
    rewind(mounts);
    while (getline(&line, &size, mounts) > 0) {
        const char *tail = strstr(line, " - ");
        if (!tail || sscanf(line, "%*s %*s %*s %1023s %1023s", root, mount_point) != 2 ||
            sscanf(tail, " - %15s %*s %255s", type, options) != 2)
            continue;
        struct mntent mount = {.mnt_opts = options};
        if (*controller ? strcmp(type, "cgroup") == 0 && hasmntopt(&mount, controller)
                        : strcmp(type, "cgroup2") == 0)
            read_ancestry(mount_point, root, group, limits);
    }
    free(line);
}

struct host_limits cgroup_limits(const char *process)
{
    struct host_limits limits = {UINT64_MAX, UINT64_MAX, UINT64_MAX};
    FILE *groups = open_in(process, "cgroup"), *mounts = open_in(process, "mountinfo");
    char line[PATH_MAX];
    while (groups && mounts && fgets(line, sizeof line, groups)) {
        char *rest = line; /* number:controllers:group */
        strsep(&rest, ":");
        char *controllers = strsep(&rest, ":"), *group = strsep(&rest, "\n");
        if (group)
            read_hierarchy(mounts, strsep(&controllers, ","), group, &limits);
    }
    if (groups)
        fclose(groups);
    if (mounts)
        fclose(mounts);
    return limits;
}

static struct host_limits own;

static void find_own_limits(void)
{
    const char *process = getenv("GQD_PROCESS_DIRECTORY");
    own = cgroup_limits(process ? process : "/proc/self");
    uint64_t machine_bytes = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    own.group_limits_memory = own.memory_bytes < machine_bytes;
    lower_to(&own.memory_bytes, machine_bytes);
    cpu_set_t allowed;
    bool is_known = sched_getaffinity(0, sizeof allowed, &allowed) == 0;
    lower_to(&own.cpus, (uint64_t)(is_known ? CPU_COUNT(&allowed) : sysconf(_SC_NPROCESSORS_ONLN)));
    struct rlimit tasks;
    if (getrlimit(RLIMIT_NPROC, &tasks) == 0)
        lower_to(&own.tasks, tasks.rlim_cur);
}

struct host_limits host_limits(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_own_limits);
    return own;
}
