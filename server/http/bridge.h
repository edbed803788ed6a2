/* POST /rpc. The body becomes one line on a socket pair, whose other end is an ordinary client with
 * the HTTP peer's credentials. So every rule and limit of the socket holds, and neither the body
 * nor the reply is ever held whole. Loop thread only. */
#pragma once

#include "server/rpc/session.h"

#include <microhttpd.h>

struct bridge;

/* `on_resumed` must make the connection's daemon run. NULL if descriptors or memory are short. */
struct bridge *bridge_open(struct clients *clients, struct MHD_Connection *connection,
                           void (*on_resumed)(void *context), void *context);

/* For each later call of the access handler. */
enum MHD_Result bridge_serve(struct bridge *bridge, const char *upload, size_t *upload_bytes);

/* Resumes the connection, if it is suspended, so that it ends. */
void bridge_abandon(struct bridge *bridge);
/* When the request has ended. To the daemon, this is a client that hangs up. */
void bridge_close(struct bridge *bridge);
