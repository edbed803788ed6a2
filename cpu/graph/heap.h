/* The blocks that versions share: changed lists, and the pages of the tables that find them.
 *
 * A block is immutable once a second holder can reach it, and the last holder frees it. Blocks come
 * from malloc, but are paid for a batch at a time, so that threads do not contend for the
 * allocator.
 */
#pragma once

#include "cpu/runtime/call.h"
#include "cpu/sets/span.h"

/* A batch copies a page at each level for each list, so wider pages cost it more than they save. */
enum { PAGE_BITS = 4, PAGE_SLOTS = 1 << PAGE_BITS };

/* No list is this long. */
#define LENGTH_OF_PAGE UINT32_MAX

struct heap_block {
    uint32_t refcount; /* Shared between threads. */
    uint32_t length;
};

struct heap_list {
    struct heap_block block;
    uint32_t ids[];
};

struct heap_page {
    struct heap_block block;
    struct heap_block *slots[PAGE_SLOTS]; /* It holds those that are not NULL. */
};

struct heap_size heap_size_of_list(uint32_t length);
struct heap_size heap_size_of_pages(uint64_t pages);

/* Blocks that a call has paid for and is making. */
struct heap_order {
    struct heap_size paid;
    /* Shared between threads. */
    struct heap_size made;
    bool refused; /* By malloc. */
};

/* False if the call has failed, and there is then nothing to close. */
bool heap_order_open(struct call *call, struct heap_order *order, struct heap_size size);
/* Refunds what was not made, and fails the call if a block was refused. */
bool heap_order_close(struct call *call, const struct heap_order *order);

/* Any thread. The block has one holder, and a page is empty. Its size is added to `made`, which the
 * thread must in the end add to the order's. NULL if it is refused. */
struct heap_list *heap_make_list(struct heap_order *order, struct heap_size *made, uint32_t length);
struct heap_page *heap_make_page(struct heap_order *order, struct heap_size *made);

/* Both accept NULL, on any thread. The second returns the bytes that went back to the budget. */
struct heap_block *heap_hold(struct heap_block *block);
uint64_t heap_release(struct cpu_engine *engine, struct heap_block *block);
