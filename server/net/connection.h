/* Moves one client's bytes and descriptors, and knows nothing of what they mean. Loop thread only.
 *
 * It reads only when asked for a line that it lacks, so an owner that stops asking stops the
 * client. After a hang-up, what the client had already sent can still be read. */
#pragma once

#include "protocol/framing.h"
#include "server/net/message.h"

#include <uv.h>

struct connection;

/* Takes `fd`, even on failure. A long line is counted in `budget` from when it starts to arrive.
 * `on_event` says that input has come, output has drained, or the
 * client has hung up; it is never called from within one of the functions below. */
struct connection *connection_open(uv_loop_t *loop, int fd, struct budget *budget,
                                   void (*on_event)(void *owner), void *owner);
/* Drops whatever is unsent. */
void connection_close(struct connection *connection);

enum arrival {
    ARRIVAL_NONE,
    ARRIVAL_LINE,
    /* After either of these the rest of that line is thrown away. */
    ARRIVAL_TOO_LONG,
    ARRIVAL_OVER_BUDGET, /* Sets `err`. */
};

/* A line has at most `most_bytes`, and stays valid until the next call. */
enum arrival connection_next_line(struct connection *connection, size_t most_bytes,
                                  const char **line, size_t *length, struct error *err);
/* Stops reading until the next connection_next_line(). */
void connection_pause(struct connection *connection);
/* No more bytes will come; lines may remain. */
bool connection_input_ended(const struct connection *connection);
/* The input was ended because descriptors were lost, after which none could be trusted. */
bool connection_lost_fds(const struct connection *connection);

/* The places in the queue, and those of them that have not been shed. */
size_t connection_queued_fds(const struct connection *connection);
size_t connection_open_fds(const struct connection *connection);
/* Closes the newest `count`, which must be open. They keep their places, so that later requests
 * still get the right ones. */
void connection_shed_fds(struct connection *connection, size_t count);
/* The oldest, which becomes the caller's; -1 if it was shed. */
int connection_take_fd(struct connection *connection);

/* Leaves `message` empty. A failure shows as a hang-up. */
void connection_send(struct connection *connection, struct message *message);
size_t connection_unsent_bytes(const struct connection *connection);
/* The part of what they take that no budget counts: see struct message. */
size_t connection_unsent_memory(const struct connection *connection);
/* Descriptors that are unsent, or may still lie in the socket. The kernel limits the latter for the
 * daemon as a whole, even after a hang-up. `on_event` is called as they are read. */
size_t connection_undelivered_fds(const struct connection *connection);
/* Nobody is listening any more, as against a client that has only stopped writing. */
bool connection_hung_up(const struct connection *connection);
