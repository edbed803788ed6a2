#include "cpu/runtime/allocator.h"

#include "cpu/runtime/arithmetic.h"
#include "runtime/mix.h"

#include <stdlib.h>
#include <sys/mman.h>

enum { HUGE_PAGE = 2 << 20 };

void heap_size_add_atomically(struct heap_size *sum, struct heap_size size)
{
    __atomic_fetch_add(&sum->used, size.used, __ATOMIC_RELAXED);
    __atomic_fetch_add(&sum->reserved, size.reserved, __ATOMIC_RELAXED);
    __atomic_fetch_add(&sum->blocks, size.blocks, __ATOMIC_RELAXED);
}

/* The sequence is SplitMix64's, which needs no state but a counter. */
static bool is_made_to_fail(struct allocator *allocator)
{
    if (!allocator->failing_allocations)
        return false;
    uint64_t draw = __atomic_add_fetch(&allocator->attempts, 1, __ATOMIC_RELAXED);
    return mix_bits(draw * UINT64_C(0x9e3779b97f4a7c15)) % allocator->failing_allocations == 0;
}

static bool take(struct allocator *allocator, uint64_t bytes, struct error *err)
{
    if (is_made_to_fail(allocator))
        return error_set(err, ERR_OUT_OF_MEMORY,
                         "an allocation failed because of the tuning failing_allocations");
    return budget_take(&allocator->budget, bytes, "the next step of this job", err);
}

void *allocator_allocate(struct allocator *allocator, uint64_t bytes, struct error *err)
{
    if (!take(allocator, bytes, err))
        return NULL;
    void *block;
    bool huge = bytes >= HUGE_PAGE;
    if (posix_memalign(&block, huge ? HUGE_PAGE : CACHE_LINE, bytes) != 0) {
        budget_give(&allocator->budget, bytes);
        error_no_host_memory(err);
        return NULL;
    }
    /* Graphs are read at random, so small pages would miss the TLB at almost every step. This is
     * only advice, and failure does no harm. */
    if (huge)
        madvise(block, bytes - bytes % HUGE_PAGE, MADV_HUGEPAGE);
    atomic_raise(&allocator->peak, budget_used(&allocator->budget));
    __atomic_fetch_add(&allocator->blocks, 1, __ATOMIC_RELAXED);
    return block;
}

void allocator_free(struct allocator *allocator, void *block, uint64_t bytes)
{
    free(block);
    budget_give(&allocator->budget, bytes);
    __atomic_fetch_sub(&allocator->blocks, 1, __ATOMIC_RELAXED);
}

bool allocator_take_heap(struct allocator *allocator, struct heap_size size, struct error *err)
{
    if (!take(allocator, size.reserved, err))
        return false;
    atomic_raise(&allocator->peak, budget_used(&allocator->budget));
    heap_size_add_atomically(&allocator->heap, size);
    return true;
}

void allocator_give_heap(struct allocator *allocator, struct heap_size size)
{
    if (size.blocks == 0)
        return;
    heap_size_add_atomically(&allocator->heap,
                             (struct heap_size){-size.used, -size.reserved, -size.blocks});
    budget_give(&allocator->budget, size.reserved);
}

struct engine_memory allocator_report(const struct allocator *allocator)
{
    uint64_t used = budget_used(&allocator->budget);
    /* The figures are read one by one while other threads change them, yet must agree. */
    uint64_t heap_reserved =
        smaller(__atomic_load_n(&allocator->heap.reserved, __ATOMIC_RELAXED), used);
    return (struct engine_memory){
        .used = used,
        .reserved = used,
        .budget = allocator->budget.limit,
        /* Another thread may be between taking memory and raising the peak. */
        .peak = larger(used, __atomic_load_n(&allocator->peak, __ATOMIC_RELAXED)),
        .blocks = __atomic_load_n(&allocator->blocks, __ATOMIC_RELAXED) +
                  __atomic_load_n(&allocator->heap.blocks, __ATOMIC_RELAXED),
        .heap_used =
            smaller(__atomic_load_n(&allocator->heap.used, __ATOMIC_RELAXED), heap_reserved),
        .heap_reserved = heap_reserved,
    };
}
