/* Compaction: compactions a graph's log into a new snapshot. It shares the ids, labels and weights
 * of the version, and reads the lists from the old snapshot and the log unless they are on the
 * host. So it needs no engine, and updates go on meanwhile. It is started only for graphs that are
 * in memory, and they stay there, so it never removes what a restore reads. Loop thread only. */
#pragma once

#include "server/loop/hook.h"
#include "server/persistence/state.h"

/* These two are for the version that has a struct stored. */
void compaction_start_if_due(struct persistence *persistence, const struct version *version);
/* Whatever the size of the log, as long as there is one. Damage is forgotten if it has gone. */
void compaction_start(struct persistence *persistence, const struct version *version);
/* Any compaction under way forgets `stored`, and comes to nothing unless it is being committed. */
void compaction_abandon(struct stored *stored);

/* Calls `call` once the compactions now under way have ended, which may be at once. */
void compaction_await(struct persistence *persistence, struct hook *hook, hook_fn *call,
                      void *context);
