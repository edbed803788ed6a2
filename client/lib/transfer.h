/* Moves lines over the socket. Every wait also reads into the inbox, so the daemon is never left
 * blocked on a reply while the client is blocked on a request. */
#pragma once

#include "client/lib/deadline.h"
#include "client/lib/handle.h"

/* Sends `line` and a line feed. If the daemon has hung up, its last words reach the inbox. */
bool gqd_transmit(struct gqd *gqd, const char *line, size_t length, const int *fds, size_t fd_count,
                  struct deadline *deadline);

/* Waits until there is a message at `link`, a place in the inbox. */
bool gqd_await(struct gqd *gqd, struct message *const *link, struct deadline *deadline);
