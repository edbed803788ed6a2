/* Answers a request with a list of thousands of things without holding up the loop. The loop only
 * copies each thing's facts, and the text is made on another thread. The client's next request
 * waits for it, so one client has one list under way, and an unread one holds back the next. */
#pragma once

#include "server/rpc/request.h"

struct list_reply_type {
    const char *member; /* The result's only one. Needs no escaping. */
    size_t entry_bytes;
    json_t *(*describe)(const void *entry); /* Off the loop. */
};

/* Room for `count` entries, which the caller fills and hands to list_reply_send(). If memory is
 * short it refuses the request and gives NULL. */
void *list_reply_new(struct request *request, const struct list_reply_type *type, size_t count);

/* Takes `entries`, of which `count` are filled, and sees that their request is answered. */
void list_reply_send(void *entries, size_t count);
