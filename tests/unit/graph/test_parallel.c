#include "runtime/parallel.h"
#include "tests/unit/suite.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/resource.h>

enum { MOST_CALLS = 40, CALLERS = 6, LOOPS = 300, ITEMS = 2000, BUFFERS = 4 };

static void count_call(void *calls, uint32_t index)
{
    ((int *)calls)[index]++;
    if (index % 3 == 0)
        sched_yield();
}

/* Returns NULL if every index of every loop was called once. */
static void *run_loops(void *seed)
{
    uint64_t state = (uintptr_t)seed;
    for (int loop = 0; loop < LOOPS; loop++) {
        int calls[MOST_CALLS] = {0}, count = (int)random_below(&state, MOST_CALLS);
        parallel_run(count, count_call, calls);
        for (int i = 0; i < MOST_CALLS; i++)
            if (calls[i] != (i < count))
                return seed;
    }
    return NULL;
}

START_TEST(loops_that_want_more_threads_than_the_pool_has_make_each_call_once)
{
    setenv("OMP_NUM_THREADS", "2", 1);
    pthread_t callers[CALLERS];
    for (uintptr_t i = 0; i < CALLERS; i++)
        ck_assert_int_eq(pthread_create(&callers[i], NULL, run_loops, (void *)(i + 1)), 0);
    for (int i = 0; i < CALLERS; i++) {
        void *failure;
        pthread_join(callers[i], &failure);
        ck_assert_ptr_null(failure);
    }
}
END_TEST

static void meet(void *barrier, uint32_t index)
{
    (void)index;
    pthread_barrier_wait(barrier);
}

/* Hangs unless the pool has so many threads to spare. */
static void meet_on_threads(uint32_t count)
{
    pthread_barrier_t barrier;
    pthread_barrier_init(&barrier, NULL, count);
    parallel_run(count, meet, &barrier);
}

static void limit_tasks(rlim_t tasks)
{
    struct rlimit limit;
    ck_assert_int_eq(getrlimit(RLIMIT_NPROC, &limit), 0);
    limit.rlim_cur = tasks < limit.rlim_max ? tasks : limit.rlim_max;
    ck_assert_int_eq(setrlimit(RLIMIT_NPROC, &limit), 0);
}

START_TEST(a_loop_asks_for_no_more_than_half_the_limit_on_tasks)
{
    setenv("OMP_NUM_THREADS", "64", 1);
    limit_tasks(_i ? 20 : 1000);
    uint32_t threads = parallel_threads();
    limit_tasks(RLIM_INFINITY);
    ck_assert_uint_eq(threads, _i ? 1 + 10 : 64);
    meet_on_threads(threads);
}
END_TEST

struct stream {
    pthread_t reader;
    uint64_t items_read, buffers[BUFFERS];
    _Atomic uint64_t sum;
};

static bool read_item(void *context, uint32_t index)
{
    struct stream *stream = context;
    ck_assert(pthread_equal(pthread_self(), stream->reader) && stream->buffers[index] == 0);
    if (stream->items_read == ITEMS)
        return false;
    stream->buffers[index] = ++stream->items_read;
    return true;
}

static void use_item(void *context, uint32_t index)
{
    struct stream *stream = context;
    sched_yield();
    stream->sum += stream->buffers[index];
    stream->buffers[index] = 0;
}

START_TEST(a_stream_is_read_by_its_caller_and_no_buffer_is_refilled_early)
{
    struct stream stream = {.reader = pthread_self()};
    parallel_stream(_i, read_item, use_item, &stream);
    ck_assert_uint_eq(stream.sum, ITEMS * (ITEMS + 1) / 2);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, loops_that_want_more_threads_than_the_pool_has_make_each_call_once);
    tcase_add_loop_test(tests, a_loop_asks_for_no_more_than_half_the_limit_on_tasks, 0, 2);
    tcase_add_loop_test(tests, a_stream_is_read_by_its_caller_and_no_buffer_is_refilled_early, 1,
                        BUFFERS + 1);
}
