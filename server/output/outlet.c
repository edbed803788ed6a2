#include "server/output/outlet.h"

#include "runtime/arithmetic.h"
#include "server/base/limits.h"
#include "server/output/huge_pages.h"

#include <errno.h>
#include <unistd.h>

enum {
    /* Laying pages has a fixed cost, and cannot be cancelled. */
    LEAST_LAID_BYTES = 2 * HUGE_PAGE_BYTES,
    MOST_LAID_BYTES = 32 * HUGE_PAGE_BYTES,
    BUDGET_DIVISOR = 32, /* Of what its user has left, a file takes so much ahead of its need. */
};

static bool take_up_to(struct outlet *outlet, uint64_t length, struct error *err)
{
    if (length <= outlet->taken)
        return true;
    if (!budget_take(outlet->budget, length - outlet->taken, "the table in memory", err))
        return false;
    outlet->taken = length;
    return true;
}

void outlet_expect(struct outlet *outlet, uint64_t bytes)
{
    if (outlet->lacks_huge_pages || outlet->taken > outlet->bytes)
        return;
    bytes = smaller(bytes, smaller(MOST_LAID_BYTES, budget_left(outlet->budget) / BUDGET_DIVISOR));
    uint64_t start = outlet->bytes / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES;
    uint64_t end = (outlet->bytes + bytes) / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES;
    if (end - start >= LEAST_LAID_BYTES && take_up_to(outlet, end, &(struct error){0}))
        outlet->lacks_huge_pages = !lay_huge_pages(outlet->to.fd, start, end);
}

bool outlet_trim(struct outlet *outlet, struct error *err)
{
    if (outlet->taken > outlet->bytes && ftruncate(outlet->to.fd, (off_t)outlet->bytes) != 0)
        return error_set(err, ERR_BUSY, "cannot cut a memory file: %s; retry", strerror(errno));
    budget_give(outlet->budget, outlet->taken - outlet->bytes);
    outlet->taken = outlet->bytes;
    return true;
}

static bool add_to_reply(struct outlet *outlet, const struct block *block, struct error *err)
{
    struct text *reply = outlet->reply;
    if (reply->length + block->length > MAX_REPLY_BYTES)
        return error_set(err, ERR_TOO_LARGE, "a reply takes at most %d bytes; %s, or give 'output'",
                         MAX_REPLY_BYTES, outlet->how_to_get_fewer);
    char *room = text_room(reply, block->length, err);
    if (room) {
        memcpy(room, block->bytes, block->length);
        reply->length += block->length;
    }
    return room;
}

bool outlet_write(struct outlet *outlet, const struct block *block, struct error *err)
{
    if (!block->length)
        return true;
    if (outlet->budget && !take_up_to(outlet, outlet->bytes + block->length, err))
        return false;
    outlet->rows += block->rows;
    outlet->bytes += block->length;
    outlet->escaped += block->escaped;
    return outlet->reply ? add_to_reply(outlet, block, err)
                         : descriptor_write(&outlet->to, block->bytes, block->length, err);
}
