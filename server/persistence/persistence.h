/* Keeps the catalog and the state directory in step, without the loop ever waiting for the disk.
 * Loop thread only, except that any thread may use `store` as store.h allows, but not to commit. */
#pragma once

#include "server/catalog/catalog.h"
#include "server/catalog/stored.h"
#include "server/persistence/commits.h"

struct store_stats {
    /* Now. `bytes` are those of snapshots and log records, as user-disk counts them. */
    uint64_t graphs, damaged_graphs, bytes, log_bytes, log_batches, compacting;
    /* Since the daemon started. */
    uint64_t compactions, failed_compactions, restores, failed_commits;
};

/* What only the server can tell. */
struct persistence_hooks {
    uint64_t (*disk_left)(const void *context, uid_t owner); /* By user-disk. */
    bool (*is_being_updated)(const void *context, const char *name);
    struct budget *(*host_memory_of)(void *context,
                                     uid_t owner); /* NULL if memory is short for a new user. */
    void *context;
};

struct persistence {
    struct store *store; /* NULL without a state directory. */
    struct catalog *catalog;
    struct budget *host_memory;
    struct persistence_hooks hooks;
    struct commits commits;
    struct io_thread committer, reader, small_reader, background;
    uint64_t fixed_compaction_cost; /* From GQD_FOLD_BYTES, or 0. */
    struct control shutdown;        /* Stopped when the daemon closes. */
    struct store_stats counts;      /* Those that persistence_stats() cannot add up. */
};

/* Lists the stored graphs in `catalog`. `path` is empty for no state directory. Call the next two
 * even if it fails. */
bool persistence_open(struct persistence *persistence, const char *path, struct catalog *catalog,
                      struct budget *host_memory, struct persistence_hooks hooks,
                      struct error *err);
/* After the last job has ended. Turns the loop until all commits are done, and the rest given up.
 */
void persistence_stop(struct persistence *persistence);
/* After the last cleanup task, since those remove files. */
void persistence_close(struct persistence *persistence);

/* For a graph of this owner, to be freed with free(). */
struct stored *persistence_new_stored(struct persistence *persistence, uid_t owner,
                                      struct error *err);

/* All zeros without a state directory. */
struct store_stats persistence_stats(const struct persistence *persistence);
uint64_t persistence_bytes_of(const struct persistence *persistence, uid_t owner);

/* Stores a total that `version` has come to know. Nothing waits for that. */
void persistence_note_triangles(struct persistence *persistence, const struct version *version);

/* Logs it if it is news. */
void persistence_note_damage(struct stored *stored, const struct error *damage);
