/* Checks a request and hands it to its method. Loop thread only. */
#pragma once

#include "server/rpc/request.h"

/* `value` is any JSON, and belongs to `exchange`. */
void dispatch(struct client *client, struct exchange *exchange, json_t *value);

/* For a request that will get no answer of its own: closes the descriptors that it claims. */
void dispatch_discard(struct client *client, const json_t *value);
