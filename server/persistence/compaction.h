/* Compaction: merges a graph's log into a new snapshot. It holds references to the version's ids,
 * labels and weights, and rebuilds the CSR from the old snapshot and the log unless that is in host
 * memory. So it needs no engine, and updates go on meanwhile. A graph is in memory for as long as
 * it is being compacted, so no restore reads the files that this removes. Loop thread only. */
#pragma once

#include "server/loop/hook.h"
#include "server/persistence/state.h"

/* Starts one if the log has become slow to replay. version->stored must be set, as for the next. */
void compaction_start_if_due(struct persistence *persistence, const struct version *version);
/* Starts one unless the log is empty. If it can read the graph, it clears stored->damage. */
void compaction_start(struct persistence *persistence, const struct version *version);
/* Before `stored` is freed: cancels its compaction, though a commit under way still completes. */
void compaction_abandon(struct stored *stored);

/* Calls `call` once the compactions now under way have ended, which may be at once. */
void compaction_await(struct persistence *persistence, struct hook *hook, hook_fn *call,
                      void *context);
