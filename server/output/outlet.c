#include "server/output/outlet.h"

#include "server/base/limits.h"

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
    if (outlet->budget && !budget_take(outlet->budget, block->length, "the table in memory", err))
        return false;
    outlet->rows += block->rows;
    outlet->bytes += block->length;
    outlet->escaped += block->escaped;
    return outlet->reply ? add_to_reply(outlet, block, err)
                         : descriptor_write(&outlet->to, block->bytes, block->length, err);
}
