/* Reads a version from the disk into its owner's host memory, for whoever waits for it. One small
 * and one large graph are read at a time. From there admission moves it to the engine, as it does
 * any graph. Loop thread only. */
#pragma once

#include "server/persistence/state.h"

struct restore_waiter {
    void (*on_end)(void *context, const struct error *failure); /* NULL for success. */
    void *context;
    struct restore *restore; /* NULL unless it is waiting. */
    TAILQ_ENTRY(restore_waiter) link;
};

/* For a named version that is only on the disk. A damaged one is tried again, since its file may
 * have been put back. */
bool restore_join(struct persistence *persistence, struct version *version,
                  struct restore_waiter *waiter, struct error *err);
/* Does nothing if it is not waiting. With `cancels`, the last to leave cancels the restore. */
void restore_leave(struct restore_waiter *waiter, bool cancels);
void restore_cancel(struct restore *restore);

/* For a graph that is dropped while it is restored: its files are removed only afterwards, so that
 * the jobs which asked for it earlier still get it. */
void restore_discard_afterwards(struct restore *restore, bool keeps_file);
