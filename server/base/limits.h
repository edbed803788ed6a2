/* What the daemon refuses or holds back, beside the limits of protocol/methods.h. */
#pragma once

#include "runtime/error.h"

/* Those that an operator can set. */
enum limit {
    LIMIT_REQUEST_BYTES,
    LIMIT_NESTING,
    LIMIT_CONNECTIONS,
    LIMIT_DECOMPRESSED,
    LIMIT_HOST_MEMORY,
    LIMIT_KEPT_RESULTS,
    LIMIT_KEPT_BYTES,
    LIMIT_USER_CONNECTIONS,
    LIMIT_USER_JOBS,
    LIMIT_USER_PRIORITY,
    LIMIT_USER_MEMORY,
    LIMIT_USER_DISK,
    LIMIT_USER_DESCRIPTORS,
    LIMIT_USER_UNREAD_BYTES,
    LIMIT_COUNT,
};

extern const char *const limit_settings[LIMIT_COUNT];

/* Adds the limit's setting to an error that has been set. Returns false. */
bool limit_blame(struct error *err, enum limit limit);
/* If `err` is a refusal by the host's budget, says that it was `what` that needed the memory. */
void limit_explain_host_memory(struct error *err, const char *what);

enum {
    /* Users divide these two as runtime/fair_share.h says, so that a lone one gets half. */
    MAX_GRAPHS = 8192,
    MAX_HOST_STAGES = 1024, /* Jobs that read, stream or write, each on its own thread. */
    MAX_USER_GRAPHS = MAX_GRAPHS / 2,

    MAX_ID_BYTES = 1024,         /* A request's id, which every reply repeats. */
    MAX_REPLY_BYTES = 256 << 20, /* The rows of one reply, or all the replies of a batch. */
    MAX_QUEUED_FDS = 256,        /* Received on a connection and not yet taken by a request. */

    SPARE_CONNECTIONS = 8,       /* For administrators, past max-connections. */
    SHORT_REPLY_BYTES = 4 << 10, /* Sent even past user-unread-bytes. */

    /* Each connection may hold this much outside the host's budget, so it is served even when that
     * is spent. */
    UNCOUNTED_LINE_BYTES = 16 << 10,
    UNCOUNTED_REQUEST_BYTES = 48 << 10, /* Parsed lines and their jobs. */
    UNCOUNTED_REPLY_BYTES = 16 << 10,

    /* At any of these a connection's further requests stay in its socket for the time being. */
    PAUSE_UNANSWERED_REQUESTS = 1024,
    PAUSE_UNANSWERED_BYTES = 16 << 20,
    PAUSE_UNANSWERED_FDS = 64,
    PAUSE_UNSENT_BYTES = 4 << 20,

    /* A connection's jobs that read a file or make a table run this many at a time. */
    BULK_JOBS_AT_ONCE = 8,
};
