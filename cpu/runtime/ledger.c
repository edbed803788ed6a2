#include "cpu/runtime/ledger.h"

#include "cpu/runtime/arithmetic.h"

#include <malloc.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { HUGE_PAGE = 2 << 20 };

void *ledger_allocate(struct ledger *ledger, uint64_t bytes, struct error *err)
{
    if (!budget_take(&ledger->budget, bytes, "the next step of this job", err))
        return NULL;
    void *block;
    bool huge = bytes >= HUGE_PAGE;
    if (posix_memalign(&block, huge ? HUGE_PAGE : CACHE_LINE, bytes) != 0) {
        budget_give(&ledger->budget, bytes);
        error_no_host_memory(err);
        return NULL;
    }
    /* Graphs are read at random, so small pages would miss the TLB at almost every step. This is
     * only advice, and failure does no harm. */
    if (huge)
        madvise(block, bytes - bytes % HUGE_PAGE, MADV_HUGEPAGE);
    atomic_raise(&ledger->peak, budget_used(&ledger->budget));
    __atomic_fetch_add(&ledger->blocks, 1, __ATOMIC_RELAXED);
    return block;
}

void ledger_free(struct ledger *ledger, void *block, uint64_t bytes)
{
    free(block);
    budget_give(&ledger->budget, bytes);
    __atomic_fetch_sub(&ledger->blocks, 1, __ATOMIC_RELAXED);
    __atomic_store_n(&ledger->freed_lately, true, __ATOMIC_RELAXED);
}

struct engine_memory ledger_report(const struct ledger *ledger)
{
    uint64_t used = budget_used(&ledger->budget);
    return (struct engine_memory){
        .used = used,
        .reserved = used,
        .budget = ledger->budget.limit,
        /* Another thread may be between taking memory and raising the peak. */
        .peak = larger(used, __atomic_load_n(&ledger->peak, __ATOMIC_RELAXED)),
        .blocks = __atomic_load_n(&ledger->blocks, __ATOMIC_RELAXED),
    };
}

void ledger_trim(struct ledger *ledger)
{
    bool busy = __atomic_exchange_n(&ledger->freed_lately, false, __ATOMIC_RELAXED);
    bool due = __atomic_exchange_n(&ledger->trim_due, busy, __ATOMIC_RELAXED);
    if (due && !busy)
        malloc_trim(0);
}
