/* Control groups are read from trees of files that stand for /proc/self and /sys/fs/cgroup. */
#include "runtime/host_limits.h"
#include "tests/unit/suite.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#define NONE UINT64_MAX

/* In the scripts, `put FILE LINE...` writes a file and `mount ROOT DIRECTORY TYPE OPTIONS` adds a
 * line to mountinfo. */
static const char FUNCTIONS[] =
    "put() { f=$1; shift; mkdir -p $(dirname $f); printf '%s\\n' \"$@\" > $f; };"
    "mount() { echo \"37 36 0:33 $1 $PWD/$2 rw shared:9 - $3 none $4\" >> mountinfo; };";

static const struct {
    const char *script;
    struct host_limits limits;
} systems[] = {
    {"true", {NONE, NONE, NONE}},
    /* Version 2, with each limit lowest at another depth. */
    {"put cgroup 0::/a/b; mount / fs cgroup2 rw,nsdelegate;"
     "put fs/a/b/memory.max max; put fs/a/memory.max 5000; put fs/memory.max 6000;"
     "put fs/a/b/cpu.max '150000 100000'; put fs/a/cpu.max 'max 100000';"
     "put fs/a/b/pids.max 90; put fs/pids.max 70; put fs/a/other/pids.max 1; put pids.max 2",
     {5000, 2, 70}},
    /* Version 1, where each hierarchy has a group of its own. */
    {"put cgroup 5:cpuset:/small 4:memory:/m 3:cpuacct,cpu:/c/d 2:pids:/ 0::/;"
     "mount / set cgroup rw,cpuset; mount / mem cgroup rw,memory; mount / pid cgroup rw,pids;"
     "mount / cpu cgroup rw,cpu,cpuacct; mount / unified cgroup2 rw;"
     "put mem/memory.limit_in_bytes 9223372036854771712; put mem/m/memory.limit_in_bytes 4096;"
     "put mem/small/memory.limit_in_bytes 1; put pid/m/pids.max 1;"
     "put cpu/c/d/cpu.cfs_quota_us -1; put cpu/c/d/cpu.cfs_period_us 100000;"
     "put cpu/c/cpu.cfs_quota_us 150000; put cpu/c/cpu.cfs_period_us 50000",
     {4096, 3, NONE}},
    /* A container that is shown only its own part, and has made a group inside that. */
    {"put cgroup 2:pids:/box/1/inner 1:cpu:/box/1; mount /box/1 pid cgroup rw,pids;"
     "mount /box/1 cpu cgroup rw,cpu; put pid/pids.max 200; put pid/inner/pids.max 100;"
     "put cpu/cpu.cfs_quota_us 10000; put cpu/cpu.cfs_period_us 100000",
     {NONE, 1, 100}},
};

START_TEST(the_lowest_limit_of_a_group_and_its_ancestors_counts)
{
    char directory[] = "/tmp/gqd-cgroups-XXXXXX", command[2048];
    ck_assert_ptr_nonnull(mkdtemp(directory));
    snprintf(command, sizeof command, "set -e; cd %s; %s %s", directory, FUNCTIONS,
             systems[_i].script);
    ck_assert_int_eq(system(command), 0);
    struct host_limits found = cgroup_limits(directory);
    snprintf(command, sizeof command, "rm -r %s", directory);
    ck_assert_int_eq(system(command), 0);
    ck_assert_uint_eq(found.memory_bytes, systems[_i].limits.memory_bytes);
    ck_assert_uint_eq(found.cpus, systems[_i].limits.cpus);
    ck_assert_uint_eq(found.tasks, systems[_i].limits.tasks);
}
END_TEST

START_TEST(the_machine_and_the_process_have_limits_too)
{
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    ck_assert_int_eq(sched_setaffinity(0, sizeof one, &one), 0);
    struct rlimit before;
    ck_assert_int_eq(getrlimit(RLIMIT_NPROC, &before), 0);
    ck_assert_int_eq(setrlimit(RLIMIT_NPROC, &(struct rlimit){7, before.rlim_max}), 0);
    struct host_limits found = host_limits();
    ck_assert_int_eq(setrlimit(RLIMIT_NPROC, &before), 0); /* LeakSanitizer needs a thread. */
    ck_assert_uint_eq(found.cpus, 1);
    ck_assert_uint_eq(found.tasks, 7);
    ck_assert_uint_le(found.memory_bytes,
                      (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, the_lowest_limit_of_a_group_and_its_ancestors_counts, 0,
                        sizeof systems / sizeof *systems);
    tcase_add_test(tests, the_machine_and_the_process_have_limits_too);
}
