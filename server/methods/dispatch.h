/* Checks a request and hands it to its method. Loop thread only. */
#pragma once

#include "server/rpc/request.h"

/* `value` is any JSON, and belongs to `exchange`. */
void dispatch(struct client *client, struct exchange *exchange, json_t *value);

/* The descriptors that a request takes, even if it then fails. `value` is any JSON. Any thread. */
size_t claimed_fds(const json_t *value);
/* Closes so many, for requests that will get no answers of their own. */
void dispatch_discard(struct client *client, size_t count);
