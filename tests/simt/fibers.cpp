/* Runs a block's threads as fibers. A thread runs until it ends or has to wait, and a fiber whose
 * thread has ended takes the next unstarted one, so a kernel without barriers never switches.
 * Threads start upwards in one block and downwards in the next, so that a missing barrier shows
 * whichever way the dependence runs. */
#include <cuda_runtime.h>

#include <mutex>
#include <sanitizer/common_interface_defs.h>
#include <stdio.h>
#include <stdlib.h>
#include <ucontext.h>

simt_index threadIdx, blockIdx, blockDim, gridDim;
void *simt_shared;

namespace
{

enum { MAX_THREADS = 1024, WARP = 32, STACK_BYTES = 32 << 10, CYCLES_PER_READING = 100 };

struct fiber {
    ucontext_t start;
    void *resume[5]; /* For __builtin_setjmp(). */
    bool has_run;
    void *fake_stack; /* ASan's. */
    const void *stack;
    size_t stack_bytes;
    unsigned thread;
};

struct thread_state {
    fiber *waiting_in;
    unsigned mask; /* Of the warp operation that it waits in, or 0. */
    uint64_t given;
    uint64_t received[WARP];
};

struct reading {
    uint32_t cycles;
    unsigned repeats;
};

/* Everything below belongs to the launch in progress. */
std::mutex one_launch;
void (*kernel)(void *);
void *kernel_closure;
fiber host, fibers[MAX_THREADS], *running;
fiber *idle[MAX_THREADS], *ready[MAX_THREADS];
thread_state threads[MAX_THREADS];
unsigned fiber_count, idle_count, ready_first, ready_count;
unsigned started, ended, at_barrier, blocks_run;
uint32_t cycles;
reading last_readings[MAX_THREADS / WARP];

[[noreturn]] void fail(const char *why)
{
    fprintf(stderr, "simt: block %u: %s\n", blockIdx.x, why);
    abort();
}

/* setcontext() only starts a fiber, since its system call would take most of a test's time. ASan
 * must not see the jump: it would wipe the stack's shadow, and forget the guards of live frames. */
__attribute__((noinline, no_sanitize("address"))) void jump_to(fiber *next)
{
    if (next->has_run)
        __builtin_longjmp(next->resume, 1);
    setcontext(&next->start);
}

void switch_to(fiber *next)
{
    fiber *self = running;
    if (next == self)
        return;
    self->has_run = true;
    if (__builtin_setjmp(self->resume) == 0) {
        running = next;
        __sanitizer_start_switch_fiber(&self->fake_stack, next->stack, next->stack_bytes);
        jump_to(next);
    }
    __sanitizer_finish_switch_fiber(self->fake_stack, NULL, NULL);
    threadIdx.x = self->thread;
}

void fiber_main();

fiber *idle_fiber()
{
    if (idle_count)
        return idle[--idle_count];
    fiber *volatile made = &fibers[fiber_count++]; /* getcontext() may return twice. */
    getcontext(&made->start);
    made->stack = made->start.uc_stack.ss_sp = malloc(STACK_BYTES);
    made->stack_bytes = made->start.uc_stack.ss_size = STACK_BYTES;
    makecontext(&made->start, fiber_main, 0);
    return made;
}

void run_another()
{
    if (ready_count) {
        ready_count--;
        switch_to(ready[ready_first++ % MAX_THREADS]);
    } else if (started < blockDim.x) {
        switch_to(idle_fiber());
    } else if (ended == blockDim.x) {
        switch_to(&host);
    } else {
        fail("some threads wait at a barrier or warp operation that the others never reach");
    }
}

void fiber_main()
{
    __sanitizer_finish_switch_fiber(NULL, NULL, NULL);
    for (;;) {
        while (started < blockDim.x) {
            unsigned turn = started++;
            running->thread = threadIdx.x = blocks_run % 2 ? blockDim.x - 1 - turn : turn;
            kernel(kernel_closure);
            ended++;
        }
        idle[idle_count++] = running;
        run_another();
    }
}

void wake(thread_state *thread)
{
    if (thread->waiting_in)
        ready[(ready_first + ready_count++) % MAX_THREADS] = thread->waiting_in;
    thread->waiting_in = NULL;
    thread->mask = 0;
}

void wait()
{
    threads[threadIdx.x].waiting_in = running;
    run_another();
}

void find_host_stack()
{
    static thread_local void *stack;
    static thread_local size_t bytes;
    if (!stack) {
        pthread_attr_t attributes;
        pthread_getattr_np(pthread_self(), &attributes);
        pthread_attr_getstack(&attributes, &stack, &bytes);
        pthread_attr_destroy(&attributes);
    }
    host.stack = stack;
    host.stack_bytes = bytes;
}

} // namespace

void __syncthreads()
{
    if (++at_barrier < blockDim.x)
        return wait();
    at_barrier = 0;
    for (unsigned i = 0; i < blockDim.x; i++)
        wake(&threads[blocks_run % 2 ? blockDim.x - 1 - i : i]);
}

const uint64_t *simt_exchange(unsigned mask, uint64_t value)
{
    thread_state *self = &threads[threadIdx.x], *warp = self - threadIdx.x % WARP;
    if (!(mask >> threadIdx.x % WARP & 1))
        fail("a lane is missing from its own mask");
    self->mask = mask;
    self->given = value;

    uint64_t values[WARP] = {};
    for (unsigned rest = mask; rest; rest &= rest - 1) {
        /* From both ends at once, since lanes arrive in either order. */
        int lane = __builtin_ctz(rest);
        if (warp[lane].mask != mask || warp[31 - __builtin_clz(rest)].mask != mask) {
            wait();
            return self->received;
        }
        values[lane] = warp[lane].given;
    }
    for (unsigned rest = mask; rest; rest &= rest - 1) {
        memcpy(warp[__builtin_ctz(rest)].received, values, sizeof values);
        wake(&warp[__builtin_ctz(rest)]);
    }
    return self->received;
}

/* Thread 0's readings move the clock. So do another warp's, if it keeps seeing the same time. */
uint32_t simt_clock()
{
    if (threadIdx.x % WARP)
        return cycles;
    reading *last = &last_readings[threadIdx.x / WARP];
    unsigned repeats = last->cycles == cycles ? last->repeats + 1 : 0;
    if (threadIdx.x == 0 || repeats > 1)
        cycles += CYCLES_PER_READING;
    *last = {cycles, repeats};
    return cycles;
}

void simt_run(unsigned blocks, unsigned block_threads, size_t shared_bytes, void (*call)(void *),
              void *closure)
{
    if (!simt_accepts_launch(shared_bytes))
        return;
    std::lock_guard<std::mutex> guard(one_launch);
    if (block_threads == 0 || block_threads > MAX_THREADS)
        fail("no card takes a block of this size");
    find_host_stack();
    kernel = call;
    kernel_closure = closure;
    running = &host;
    gridDim.x = blocks;
    blockDim.x = block_threads;
    simt_shared = malloc(shared_bytes + 1);
    for (blockIdx.x = 0; blockIdx.x < blocks; blockIdx.x++, blocks_run++) {
        memset(simt_shared, 0xa5, shared_bytes);
        started = ended = 0;
        run_another();
    }
    free(simt_shared);
}
