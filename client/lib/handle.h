/* What the library's files share. Not for its users; the prefix only keeps the linker's names
 * clear of theirs. */
#pragma once

#include "client/lib/deadline.h"
#include "client/lib/gqd.h"
#include "protocol/framing.h"
#include "protocol/methods.h"

#include <limits.h>
#include <stdint.h>

struct message {
    struct message *next;
    json_t *value;
    struct gqd_table *table; /* NULL if it came with none. */
};

struct gqd {
    int socket; /* -1 without a connection. */
    struct framer framer;
    struct message *inbox, **inbox_end; /* Read but not yet taken, oldest first. */
    struct gqd_table *offered;          /* That of the message taken last. */
    /* Descriptors come with the first byte of their reply, and wait here for its last. One read can
     * end a reply and begin the next, so there is room for those of two. */
    int arrived[2 * MAX_REQUEST_FDS];
    size_t arrived_count;
    json_int_t last_id;
    gqd_trace_fn *trace;
    void *trace_context;

    json_t *refusal; /* The daemon's error object; if NULL, the next two say what failed. */
    const char *error_kind;
    char error_message[512];
};

/* Records an error of the library's and returns false. `kind` must be a literal. */
bool gqd_fail(struct gqd *gqd, const char *kind, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
bool gqd_fail_no_memory(struct gqd *gqd);
/* Records the daemon's error object, taking a reference of its own. */
void gqd_refused(struct gqd *gqd, json_t *error);

/* Closes the socket and keeps the inbox. Safe to repeat. */
void gqd_hang_up(struct gqd *gqd);

bool gqd_inbox_add(struct gqd *gqd, json_t *value); /* Takes `value` even on failure. */
/* Also offers the message's table, in place of any earlier one. */
json_t *gqd_inbox_take(struct gqd *gqd, struct message **link);
void gqd_inbox_clear(struct gqd *gqd);

/* Gives the message its table, if it announces one, from the oldest descriptors that have arrived.
 * After a failure the caller frees what the message has been given, and hangs up. */
bool gqd_map_arrived(struct gqd *gqd, struct message *message);
void gqd_close_arrived(struct gqd *gqd, size_t count); /* The oldest. */
/* Takes `table`, which may be NULL, and frees the one that was on offer. */
void gqd_offer_table(struct gqd *gqd, struct gqd_table *table);

struct socket_location {
    const char *path;         /* May point at `user_path`, or into the environment. */
    char user_path[PATH_MAX]; /* Empty unless the runtime directory was looked in. */
};

/* Chooses the socket as gqd_connect() describes, without connecting. */
void gqd_locate(struct socket_location *location, const char *given);

/* Sends `line` and a line feed. If the daemon has hung up, its last words reach the inbox. */
bool gqd_transmit(struct gqd *gqd, const char *line, size_t length, const int *fds, size_t fd_count,
                  struct deadline *deadline);

/* Waits until there is a message at `link`, a place in the inbox. */
bool gqd_await(struct gqd *gqd, struct message *const *link, struct deadline *deadline);
