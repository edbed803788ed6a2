/* What each user holds, over all their connections. An account lasts as long as the daemon, since
 * its graphs outlive the user's connections. Loop thread only, except where said. */
#pragma once

#include "runtime/budget.h"
#include "server/base/settings.h"
#include "server/loop/tasks.h"
#include "server/users/fair_queue.h"
#include "server/users/loans.h"

#include <sys/types.h>

struct account {
    uid_t uid;
    const struct settings *settings; /* Its limits. */
    struct budget host_memory;       /* A part of the daemon's. Any thread. */
    struct borrower borrower;
    size_t connections;
    uint64_t graphs, graph_bytes; /* Its named graphs, and their version_bytes(). */
    uint64_t storing_bytes;       /* Of the snapshots that its jobs have yet to commit. */
    size_t jobs;                  /* Unfinished. */
    size_t waits;                 /* Requests that wait for some job to end. */
    size_t descriptors;           /* Held by a request, or on their way in or out. */
    uint64_t unread_bytes;        /* Unsent, or waiting for the rest of their batch. */
    uint64_t kept_results, kept_bytes;
    size_t threads; /* See server/jobs/host_stage.h. */
    struct tasks tasks;

    /* See server/rpc/wakeups.h. */
    uint64_t loop_round;
    double loop_ms;

    /* See server/jobs/admission.h. */
    struct user_queue awaiting_memory;
    uint64_t promised_bytes;
    size_t backfilled;

    /* Under the lock of server/jobs/workers.h. */
    struct user_queue awaiting_worker;
    size_t computing, computing_short;

    LIST_ENTRY(account) link;
};

struct accounts {
    const struct settings *settings;
    struct budget *host_memory; /* The daemon's. */
    struct loans loans;
    LIST_HEAD(, account) list; /* Starts zeroed. */
};

/* Opens one if the user is new. NULL if memory is short. */
struct account *accounts_get(struct accounts *accounts, uid_t uid);
/* Once nothing counts in their budgets. */
void accounts_free(struct accounts *accounts);
