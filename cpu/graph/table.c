/* The new pages are made a level at a time, from the lists upwards. At each level, the first of the
 * vertices under one page makes it, and keeps it in its own place in the array of blocks. So every
 * new block has exactly one holder at all times, and a failure has only that array to release. */
#include "cpu/graph/table.h"

#include "cpu/runtime/team.h"

struct copying {
    struct heap_order *order;
    struct list_table old; /* As high as the new one, unless it is empty. */
    struct span vertices;
    struct heap_block **blocks;
    uint32_t level; /* Of the pages being made. */
};

static uint32_t height_for(uint32_t vertex)
{
    return divide_up(bit_width(vertex | 1), PAGE_BITS);
}

static uint32_t next_height(struct list_table old, struct span vertices)
{
    return larger(old.height, height_for(vertices.ids[vertices.length - 1]));
}

/* How many of the lowest pages on the way to `vertex` a table lacks, once it has been raised. */
static uint32_t pages_lacking(struct list_table old, uint32_t height, uint32_t vertex)
{
    if (!old.root)
        return height;
    if (height_for(vertex) > old.height)
        return height_for(vertex) - 1;
    uint32_t lacking = 0;
    while (!table_block(old, vertex, lacking + 1))
        lacking++;
    return lacking;
}

struct page_counts table_pages_for(struct list_table old, struct span vertices, uint32_t index)
{
    uint32_t height = next_height(old, vertices), vertex = vertices.ids[index];
    uint32_t first_under = index ? height_for(vertex ^ vertices.ids[index - 1]) - 1 : height;
    uint32_t raised = index == 0 && old.root ? height - old.height : 0;
    return (struct page_counts){raised + first_under,
                                raised + smaller(first_under, pages_lacking(old, height, vertex))};
}

/* The same map in a higher tree, which the caller must release. */
static struct list_table raise_table(struct heap_order *order, struct list_table table,
                                     uint32_t height)
{
    heap_hold(table.root);
    while (table.root && table.height < height) {
        struct heap_page *page = heap_make_page(order, &order->made);
        if (!page)
            break;
        page->slots[0] = table.root;
        table = (struct list_table){&page->block, table.height + 1};
    }
    return table;
}

static bool share_a_page(const struct copying *copying, uint32_t index, uint32_t other)
{
    uint64_t difference = copying->vertices.ids[index] ^ copying->vertices.ids[other];
    return !(difference >> (copying->level * PAGE_BITS));
}

static void fill_page(const struct copying *copying, uint32_t first, struct heap_page *page)
{
    const uint32_t *vertices = copying->vertices.ids;
    uint32_t shift = (copying->level - 1) * PAGE_BITS;
    for (uint32_t i = first; i < copying->vertices.length && share_a_page(copying, first, i); i++)
        if (copying->blocks[i]) {
            page->slots[vertices[i] >> shift & (PAGE_SLOTS - 1)] = copying->blocks[i];
            copying->blocks[i] = NULL;
        }
    const struct heap_page *old =
        (const struct heap_page *)table_block(copying->old, vertices[first], copying->level);
    for (int slot = 0; old && slot < PAGE_SLOTS; slot++)
        if (!page->slots[slot])
            page->slots[slot] = heap_hold(old->slots[slot]);
    copying->blocks[first] = &page->block;
}

static void make_pages(void *context, struct team_range range)
{
    const struct copying *copying = context;
    struct heap_size made = {0};
    for (uint32_t i = range.begin; i < range.end; i++) {
        bool is_first = i == 0 || !share_a_page(copying, i - 1, i);
        struct heap_page *page = is_first ? heap_make_page(copying->order, &made) : NULL;
        if (page)
            fill_page(copying, i, page);
    }
    heap_size_add_atomically(&copying->order->made, made);
}

bool table_replace(struct call *call, struct heap_order *order, struct list_table old,
                   struct span vertices, struct heap_block **lists, struct list_table *next)
{
    uint32_t height = next_height(old, vertices);
    struct copying copying = {order, raise_table(order, old, height), vertices, lists, .level = 1};
    for (; copying.level <= height && !order->refused; copying.level++)
        team_for_items(call, vertices.length, PAGE_SLOTS, make_pages, &copying);

    uint64_t freed = heap_release(call->engine, copying.old.root);
    bool ok = !call->failed && !order->refused;
    if (ok)
        *next = (struct list_table){lists[0], height};
    for (uint32_t i = 0; !ok && i < vertices.length; i++)
        freed += heap_release(call->engine, lists[i]);
    control_hold(call->control, -(int64_t)freed);
    return ok;
}
