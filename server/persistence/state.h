/* What compaction, restore, eviction and garbage collection work with. Loop thread only, except
 * that any thread may use `store` as store.h allows, but not to commit. */
#pragma once

#include "server/persistence/commits.h"

struct store_stats {
    /* Now. `bytes` are those of snapshots and log records, as user-disk counts them. */
    uint64_t graphs, damaged_graphs, bytes, log_bytes, log_batches, compacting;
    /* Since the daemon started. */
    uint64_t compactions, failed_compactions, restores, failed_commits;
};

struct persistence {
    struct store *store; /* NULL without a state directory. */
    struct catalog *catalog;
    struct budget *host_memory; /* The daemon's. */
    bool (*is_being_updated)(const void *context, const char *name);
    const void *context;

    struct commits commits;
    struct io_thread reader, small_reader, background;
    TAILQ_HEAD(compaction_list, compaction) compactions; /* Under way, oldest first. */
    uint64_t fixed_compaction_cost;                      /* From GQD_FOLD_BYTES, or 0. */
    struct control shutdown;                             /* Stopped when the daemon closes. */
    struct store_stats counts; /* Those that persistence_stats() cannot add up. */
};
