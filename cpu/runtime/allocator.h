/* Host memory under the engine's budget. Any thread. */
#pragma once

#include "graph/model.h"
#include "runtime/budget.h"

/* Of some blocks of the heap: see cpu/graph/heap.h. The budget pays for `reserved`. */
struct heap_size {
    uint64_t used, reserved, blocks;
};

static inline void heap_size_add(struct heap_size *sum, struct heap_size size)
{
    *sum = (struct heap_size){sum->used + size.used, sum->reserved + size.reserved,
                              sum->blocks + size.blocks};
}

void heap_size_add_atomically(struct heap_size *sum, struct heap_size size);

struct allocator {
    struct budget budget;
    uint32_t failing_allocations; /* As in struct cpu_tuning. */
    /* Shared between threads: use the functions below. */
    uint64_t peak, blocks, attempts;
    struct heap_size heap;
};

/* Aligned to a cache line and not cleared. Returns NULL with `err` set on failure. */
void *allocator_allocate(struct allocator *allocator, uint64_t bytes, struct error *err);
void allocator_free(struct allocator *allocator, void *block, uint64_t bytes);

/* These only keep the account. Taking counts as one allocation, however many blocks it is for. */
bool allocator_take_heap(struct allocator *allocator, struct heap_size size, struct error *err);
void allocator_give_heap(struct allocator *allocator, struct heap_size size);

struct engine_memory allocator_report(const struct allocator *allocator);
