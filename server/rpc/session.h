/* Serves each client in its turn: takes its lines, checks and dispatches their requests, and closes
 * its connection in the end. Loop thread only. */
#pragma once

#include "server/rpc/client.h"

/* Takes `fd` and `peer`, who is at the other end or behind it. NULL for that only closes `fd`.
 * `takes_fds` is as in struct client. */
void session_open(struct clients *clients, int fd, struct credentials *peer, bool takes_fds);

/* Every request that was taken has been answered, and no reply waits to be sent. */
bool sessions_have_answered_all(const struct clients *clients);
/* Closes every socket at the loop's next turn, as if its client had hung up. */
void sessions_dismiss(struct clients *clients);
