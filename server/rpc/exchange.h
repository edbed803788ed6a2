/* One line from a client and the one line that answers it: a request, or a batch of them. It
 * owns the parsed JSON, which its requests borrow. Loop thread only. */
#pragma once

#include "server/rpc/client.h"

/* The descriptors that a request takes, even if it then fails. `value` is any JSON. Any thread. */
size_t claimed_fds(const json_t *value);

/* Parses `line`, a long one off the loop, and sets client->current unless it is refused. `line`
 * must stay valid for as long as exchange_is_parsing(). `request_bytes` are counted for each
 * request. */
void exchange_open(struct client *client, const char *line, size_t length, size_t request_bytes);
bool exchange_is_parsing(const struct exchange *exchange);
/* False if its user had no memory for it. Its request must then be refused at once. */
bool exchange_check_counted(const struct exchange *exchange, struct error *err);
/* The JSON of its next request. Clears client->current with the last. */
json_t *exchange_next(struct exchange *exchange);

bool exchange_is_batch(const struct exchange *exchange);

/* Whether a reply of this size may still be added. */
bool exchange_has_room(const struct exchange *exchange, size_t bytes);
/* Once for each request. `reply` is empty for a notification, and is left empty. */
void exchange_answer(struct exchange *exchange, struct message *reply);
/* Once for each request, when it no longer reads its JSON. */
void exchange_release(struct exchange *exchange);
