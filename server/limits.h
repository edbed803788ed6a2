/* What the daemon refuses or holds back, beside the limits of protocol/methods.h. */
#pragma once

enum {
    MAX_CONNECTIONS = 1024,
    MAX_GRAPHS = 4096,
    MAX_ID_BYTES = 1024,         /* A request's id, which every reply repeats. */
    MAX_REPLY_BYTES = 256 << 20, /* The rows of one reply, or all the replies of a batch. */
    MAX_QUEUED_FDS = 256,        /* Received on a connection and not yet taken by a request. */
    MAX_ASYNC_JOBS = 4096,       /* Unfinished. */
    MAX_HOST_STAGES = 512,       /* Jobs that read, stream or write, each on its own thread. */

    /* Past either of these, the oldest results of async jobs are forgotten. */
    MAX_KEPT_JOBS = 4096,
    MAX_KEPT_BYTES = 512 << 20,

    /* At any of these a connection's further requests stay in its socket for the time being. */
    PAUSE_UNANSWERED_REQUESTS = 1024,
    PAUSE_UNANSWERED_BYTES = 16 << 20,
    PAUSE_UNANSWERED_FDS = 64,
    PAUSE_UNSENT_BYTES = 4 << 20,

    /* A connection's jobs that read a file or make a table run this many at a time. */
    BULKY_JOBS_AT_ONCE = 8,
};
