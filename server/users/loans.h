/* Memory files that clients hold. The kernel charges a file's pages to the control group that wrote
 * them for as long as it exists, so under a group's limit a client that kept its tables could get
 * the daemon killed. There they are counted until they end. Loop thread only. */
#pragma once

#include "runtime/budget.h"

#include <uv.h>

/* Zeroed, it counts nothing. */
struct loans {
    struct budget bytes; /* Of the loans and the daemon's host memory together. */
    struct budget files;
    int inotify;
    uv_poll_t poll;
    void *by_watch; /* A tree of search.h. */
};

/* One user's parts of those budgets. */
struct borrower {
    struct loans *loans;
    struct budget bytes, files;
};

/* From now on `host_memory` and the loans have `limit` bytes between them. Sets errno on failure.
 */
bool loans_open(struct loans *loans, uv_loop_t *loop, struct budget *host_memory, uint64_t limit);
/* The loop must run once more. */
void loans_close(struct loans *loans);

struct borrower borrower_of(struct loans *loans);
/* Refuses a user who holds their share already. */
bool borrower_check(const struct borrower *borrower, struct error *err);
/* Counts the file until it ends, even beyond that share. */
void borrower_add(struct borrower *borrower, int fd, uint64_t bytes);
