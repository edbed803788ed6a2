#include "runtime/counted.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* Large allocations get anonymous pages of their own. malloc would keep them in the arena of each
 * thread that parsed, long after the budget has them back, and huge pages spare most faults. */
enum { OWN_PAGES_BYTES = 1 << 20 };

struct receipt {
    struct budget *budget;
    size_t total;
};

static struct receipt *receipt_of(void *memory)
{
    return (struct receipt *)((char *)memory - COUNTED_OVERHEAD);
}

static void *own_pages(size_t bytes)
{
    void *pages = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED)
        return NULL;
    madvise(pages, bytes, MADV_HUGEPAGE);
    return pages;
}

void *counted_alloc(struct budget *budget, size_t bytes, struct error *err)
{
    size_t total = bytes + COUNTED_OVERHEAD;
    if (!budget_take(budget, total, "reading this input", err))
        return NULL;
    struct receipt *receipt = total < OWN_PAGES_BYTES ? calloc(1, total) : own_pages(total);
    if (!receipt) {
        budget_give(budget, total);
        error_no_host_memory(err);
        return NULL;
    }
    *receipt = (struct receipt){budget, total};
    return (char *)receipt + COUNTED_OVERHEAD;
}

void *counted_grow(struct budget *budget, void *memory, size_t bytes, struct error *err)
{
    if (!memory)
        return counted_alloc(budget, bytes, err);
    size_t held = receipt_of(memory)->total - COUNTED_OVERHEAD;
    if (bytes <= held)
        return memory;
    void *larger = counted_alloc(budget, bytes > 2 * held ? bytes : 2 * held, err);
    if (larger) {
        memcpy(larger, memory, held);
        counted_free(memory);
    }
    return larger;
}

static struct receipt *move_block(struct receipt *block, size_t total)
{
    if (total < OWN_PAGES_BYTES)
        return realloc(block, total);
    if (block->total >= OWN_PAGES_BYTES) {
        void *pages = mremap(block, block->total, total, MREMAP_MAYMOVE);
        return pages == MAP_FAILED ? NULL : pages;
    }
    struct receipt *moved = own_pages(total);
    if (moved) {
        memcpy(moved, block, block->total);
        free(block);
    }
    return moved;
}

void *counted_extend(struct budget *budget, void *memory, size_t bytes, struct error *err)
{
    if (!memory)
        return counted_alloc(budget, bytes, err);
    struct receipt old = *receipt_of(memory);
    size_t total = bytes + COUNTED_OVERHEAD;
    if (total <= old.total)
        return memory;
    if (!budget_take(old.budget, total - old.total, "reading this input", err))
        return NULL;
    struct receipt *receipt = move_block(receipt_of(memory), total);
    if (!receipt) {
        budget_give(old.budget, total - old.total);
        error_no_host_memory(err);
        return NULL;
    }
    receipt->total = total;
    return (char *)receipt + COUNTED_OVERHEAD;
}

void counted_shrink(void *memory, size_t bytes)
{
    struct receipt *receipt = receipt_of(memory);
    size_t total = bytes + COUNTED_OVERHEAD;
    if (total < OWN_PAGES_BYTES)
        total = OWN_PAGES_BYTES; /* The size tells counted_free() what kind of block this is. */
    if (total >= receipt->total || mremap(receipt, receipt->total, total, 0) == MAP_FAILED)
        return;
    budget_give(receipt->budget, receipt->total - total);
    receipt->total = total;
}

void counted_free(void *memory)
{
    if (!memory)
        return;
    struct receipt receipt = *receipt_of(memory);
    if (receipt.total < OWN_PAGES_BYTES)
        free(receipt_of(memory));
    else
        munmap(receipt_of(memory), receipt.total);
    budget_give(receipt.budget, receipt.total);
}
