/* Removes the snapshots and records that a commit has made needless, once nobody reads them. What
 * is missed here, for want of memory or time, goes at the next start. Loop thread only. */
#pragma once

#include "server/persistence/state.h"

/* The snapshot is removed through the cleanup queue, so a reply that waits for that finds the space
 * free. */
void garbage_collect_graph(struct persistence *persistence, const struct entry *removed,
                           bool keeps_file);
/* `compacted` is the entry that the new snapshot was made from. This avoids the cleanup queue,
 * where it would delay updates. */
void garbage_collect_compaction(struct persistence *persistence, const struct entry *compacted);
