#include "cpu/graph/heap.h"

#include "cpu/runtime/arithmetic.h"

#include <stdlib.h>

/* What glibc's malloc spends on a block. Most lists are short enough for it to matter. */
enum { MALLOC_HEADER = 8, MALLOC_STEP = 16, MALLOC_SMALLEST = 32 };

static struct heap_size size_of_blocks(uint64_t blocks, uint64_t bytes)
{
    uint64_t spent = larger(round_up(bytes + MALLOC_HEADER, MALLOC_STEP), MALLOC_SMALLEST);
    return (struct heap_size){blocks * bytes, blocks * spent, blocks};
}

struct heap_size heap_size_of_list(uint32_t length)
{
    return size_of_blocks(1, sizeof(struct heap_list) + (uint64_t)length * sizeof(uint32_t));
}

struct heap_size heap_size_of_pages(uint64_t pages)
{
    return size_of_blocks(pages, sizeof(struct heap_page));
}

bool heap_order_open(struct call *call, struct heap_order *order, struct heap_size size)
{
    *order = (struct heap_order){.paid = size};
    call->failed =
        !call_continues(call) || !allocator_take_heap(&call->engine->allocator, size, call->err);
    if (!call->failed)
        control_hold(call->control, (int64_t)size.reserved);
    return !call->failed;
}

bool heap_order_close(struct call *call, const struct heap_order *order)
{
    struct heap_size paid = order->paid, made = order->made;
    struct heap_size unmade = {paid.used - made.used, paid.reserved - made.reserved,
                               paid.blocks - made.blocks};
    allocator_give_heap(&call->engine->allocator, unmade);
    control_hold(call->control, -(int64_t)unmade.reserved);
    if (order->refused && !call->failed) {
        error_no_host_memory(call->err);
        call->failed = true;
    }
    return !call->failed;
}

static void *make_block(struct heap_order *order, struct heap_size *made, struct heap_size size)
{
    void *block = malloc(size.used);
    if (block)
        heap_size_add(made, size);
    else
        __atomic_store_n(&order->refused, true, __ATOMIC_RELAXED);
    return block;
}

struct heap_list *heap_make_list(struct heap_order *order, struct heap_size *made, uint32_t length)
{
    struct heap_list *list = make_block(order, made, heap_size_of_list(length));
    if (list)
        list->block = (struct heap_block){.refcount = 1, .length = length};
    return list;
}

struct heap_page *heap_make_page(struct heap_order *order, struct heap_size *made)
{
    struct heap_page *page = make_block(order, made, heap_size_of_pages(1));
    if (page)
        *page = (struct heap_page){.block = {.refcount = 1, .length = LENGTH_OF_PAGE}};
    return page;
}

struct heap_block *heap_hold(struct heap_block *block)
{
    if (block)
        __atomic_fetch_add(&block->refcount, 1, __ATOMIC_RELAXED);
    return block;
}

static void release(struct heap_block *block, struct heap_size *freed)
{
    if (!block || __atomic_sub_fetch(&block->refcount, 1, __ATOMIC_ACQ_REL))
        return;
    bool is_page = block->length == LENGTH_OF_PAGE;
    for (int slot = 0; is_page && slot < PAGE_SLOTS; slot++)
        release(((struct heap_page *)block)->slots[slot], freed);
    heap_size_add(freed, is_page ? heap_size_of_pages(1) : heap_size_of_list(block->length));
    free(block);
}

uint64_t heap_release(struct cpu_engine *engine, struct heap_block *block)
{
    struct heap_size freed = {0};
    release(block, &freed);
    allocator_give_heap(&engine->allocator, freed);
    return freed.reserved;
}
