#include "runtime/counted.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>

/* Large allocations get anonymous pages of their own. malloc would keep them in the arena of each
 * thread that parsed, long after the budget has them back, and huge pages spare most faults. */
enum { OWN_PAGES_BYTES = 1 << 20 };

/* In front of each allocation. `total` includes it, and tells whether malloc or mmap made it. */
struct header {
    struct budget *budget;
    size_t total;
};

static struct header *header_of(void *memory)
{
    return (struct header *)((char *)memory - COUNTED_OVERHEAD);
}

/* `block` is NULL for a new one, which is then zeroed. */
static struct header *enlarge(struct header *block, size_t total)
{
    if (total < OWN_PAGES_BYTES)
        return block ? realloc(block, total) : calloc(1, total);
    if (block && block->total >= OWN_PAGES_BYTES) {
        void *pages = mremap(block, block->total, total, MREMAP_MAYMOVE);
        return pages == MAP_FAILED ? NULL : pages;
    }
    void *pages = mmap(NULL, total, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED)
        return NULL;
    madvise(pages, total, MADV_HUGEPAGE);
    if (block)
        memcpy(pages, block, block->total);
    free(block);
    return pages;
}

void *counted_extend(struct budget *budget, void *memory, size_t bytes, struct error *err)
{
    struct header *block = memory ? header_of(memory) : NULL;
    struct header old = block ? *block : (struct header){budget, 0};
    size_t total = bytes + COUNTED_OVERHEAD;
    if (memory && total <= old.total)
        return memory;
    if (!budget_take(old.budget, total - old.total, "reading this input", err))
        return NULL;
    if (!(block = enlarge(block, total))) {
        budget_give(old.budget, total - old.total);
        error_no_host_memory(err);
        return NULL;
    }
    *block = (struct header){old.budget, total};
    return (char *)block + COUNTED_OVERHEAD;
}

void *counted_alloc(struct budget *budget, size_t bytes, struct error *err)
{
    return counted_extend(budget, NULL, bytes, err);
}

bool counted_grow(struct budget *budget, void **memory, size_t bytes, struct error *err)
{
    size_t held = *memory ? header_of(*memory)->total - COUNTED_OVERHEAD : 0;
    if (*memory && bytes <= held)
        return true;
    void *larger = counted_alloc(budget, MAX(bytes, 2 * held), err);
    if (!larger)
        return false;
    if (*memory)
        memcpy(larger, *memory, held);
    counted_free(*memory);
    *memory = larger;
    return true;
}

void counted_shrink(void *memory, size_t bytes)
{
    struct header *header = header_of(memory);
    size_t total = MAX(bytes + COUNTED_OVERHEAD, OWN_PAGES_BYTES); /* It must stay a mapping. */
    if (total >= header->total || mremap(header, header->total, total, 0) == MAP_FAILED)
        return;
    budget_give(header->budget, header->total - total);
    header->total = total;
}

void counted_free(void *memory)
{
    if (!memory)
        return;
    struct header header = *header_of(memory);
    if (header.total < OWN_PAGES_BYTES)
        free(header_of(memory));
    else
        munmap(header_of(memory), header.total);
    budget_give(header.budget, header.total);
}
