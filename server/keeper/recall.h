/* Reads a version from the disk into its owner's host memory, for whoever waits for it. One small
 * and one large graph are read at a time. From there admission moves it to the engine, as it does
 * any graph. Loop thread only. */
#pragma once

#include <sys/queue.h>

#include "runtime/error.h"

struct keeper;
struct recall;
struct version;

struct recall_waiter {
    void (*on_end)(void *context, const struct error *failure); /* NULL for success. */
    void *context;
    struct recall *recall; /* NULL unless it is waiting. */
    TAILQ_ENTRY(recall_waiter) link;
};

/* For a named version that is only on the disk. A damaged one is tried again, since its file may
 * have been put back. */
bool recall_join(struct keeper *keeper, struct version *version, struct recall_waiter *waiter,
                 struct error *err);
/* Does nothing if it is not waiting. The last to leave may call the recall off. */
void recall_leave(struct recall_waiter *waiter, bool calls_off);
void recall_call_off(struct recall *recall);

/* The graph has left the catalog, but those who asked for it earlier still get it. */
void recall_discard_afterwards(struct recall *recall, bool keeps_file);
