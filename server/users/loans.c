#include "server/users/loans.h"

#include <inttypes.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/inotify.h>
#include <unistd.h>

/* Within the watches, and the events waiting, that Linux allows by default. */
enum { MOST_FILES = 8000 };

struct loan {
    int watch;
    struct borrower *borrower;
    uint64_t bytes;
};

static int compare_watches(const void *a, const void *b)
{
    return ((const struct loan *)a)->watch - ((const struct loan *)b)->watch;
}

static void repay(void *context)
{
    struct loan *loan = context;
    budget_give(&loan->borrower->bytes, loan->bytes);
    budget_give(&loan->borrower->files, 1);
    free(loan);
}

static void on_events(uv_poll_t *poll, int status, int ready)
{
    (void)status, (void)ready;
    struct loans *loans = poll->data;
    for (struct inotify_event event; read(loans->inotify, &event, sizeof event) == sizeof event;) {
        struct loan **found = tfind(&(struct loan){event.wd}, &loans->by_watch, compare_watches);
        if (found) {
            struct loan *loan = *found;
            tdelete(loan, &loans->by_watch, compare_watches);
            repay(loan);
        }
    }
}

bool loans_open(struct loans *loans, uv_loop_t *loop, struct budget *host_memory, uint64_t limit)
{
    if ((loans->inotify = inotify_init1(IN_NONBLOCK | IN_CLOEXEC)) < 0)
        return false;
    loans->bytes = (struct budget){limit, budget_used(host_memory), host_memory->setting};
    loans->files.limit = MOST_FILES;
    host_memory->whole = &loans->bytes;
    uv_poll_init(loop, &loans->poll, loans->inotify);
    loans->poll.data = loans;
    uv_poll_start(&loans->poll, UV_READABLE, on_events);
    uv_unref((uv_handle_t *)&loans->poll);
    return true;
}

void loans_close(struct loans *loans)
{
    if (!loans->files.limit)
        return;
    uv_close((uv_handle_t *)&loans->poll, NULL);
    close(loans->inotify);
    tdestroy(loans->by_watch, repay);
}

struct borrower borrower_of(struct loans *loans)
{
    return (struct borrower){loans, budget_part(&loans->bytes), budget_part(&loans->files)};
}

bool borrower_check(const struct borrower *borrower, struct error *err)
{
    uint64_t files = budget_used(&borrower->files);
    return !files || (budget_left(&borrower->bytes) && budget_left(&borrower->files)) ||
           error_set(err, ERR_OUT_OF_MEMORY,
                     "your programs still hold tables in %" PRIu64 " memory files of %" PRIu64
                     " bytes, which count against the daemon's control group; release some, or "
                     "give 'output' a file",
                     files, budget_used(&borrower->bytes));
}

void borrower_add(struct borrower *borrower, int fd, uint64_t bytes)
{
    struct loans *loans = borrower->loans;
    struct loan *loan = loans->files.limit ? malloc(sizeof *loan) : NULL;
    if (!loan)
        return;
    char path[sizeof "/proc/self/fd/-2147483648"];
    snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    /* A memory file is never moved, so the only event is the one that ends the watch. */
    *loan = (struct loan){inotify_add_watch(loans->inotify, path, IN_MOVE_SELF), borrower, bytes};
    if (loan->watch < 0 || !tsearch(loan, &loans->by_watch, compare_watches)) {
        free(loan);
        return;
    }
    budget_overdraw(&borrower->bytes, bytes);
    budget_overdraw(&borrower->files, 1);
}
