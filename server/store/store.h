/* A state directory: snapshots, and the catalog and log that say which of them count. A change is
 * made by the one commit to the catalog. A new file is synced before that, and an old one removed
 * after it, so a crash leaves at worst a file that nothing refers to.
 *
 * Every call may wait for the disk, so none is for a running loop. Any other thread may make them,
 * but only one at a time may commit. */
#pragma once

#include "server/store/database.h"
#include "server/store/format/footprint.h"
#include "server/store/format/snapshot.h"

struct store;

/* Locks the directory, and removes what interrupted writes left. The caller frees
 * inventory->entries, even after a failure. */
struct store *store_open(const char *path, struct inventory *inventory, struct error *err);
/* Accepts NULL. */
void store_close(struct store *store);

/* A durable file of `file->bytes`, from snapshot_measure(). Sets the rest of `file`. It is an
 * orphan until a commit refers to it. */
bool store_write(struct store *store, const struct snapshot *snapshot, struct snapshot_file *file,
                 struct host_work work);
/* Puts it off if a crash could yet bring out a failed commit that refers to it. */
void store_remove(struct store *store, uint64_t snapshot);

struct change {
    const struct entry *removed, *put; /* Either may be NULL. */
    bool keeps_file;                   /* The snapshot of `removed` is never to be removed. */
    bool has_new_snapshot;             /* No earlier commit refers to that of `put`. */
    struct record record;              /* See struct transaction. */
    uint64_t highest_version;          /* See struct watermarks. */
};

/* A change that only removes works on a full disk too. */
bool store_commit(struct store *store, const struct change *change, struct error *err);
/* The highest version of struct watermarks that is durable. For the thread that commits. */
uint64_t store_reserved_version(const struct store *store);

/* See database_sweep(). */
void store_sweep(struct store *store, struct record_key last, const struct control *control);

/* For these two, ERR_STORAGE means that the graph is damaged, and names it and the file. */

/* Finds a snapshot that is missing, cut short, or of a later format, in constant time. */
bool store_summary(struct store *store, const struct entry *entry, struct error *err);

struct reading {
    bool only_lists;
    /* Where memory seems plentiful, it may take more than footprint_bytes() to be done sooner. */
    bool may_hurry;
    struct footprint footprint; /* Out, unless `only_lists`. */
};

/* The entry's version: its snapshot, with the log replayed. Leaves `graph` zeroed on failure. */
bool store_read(struct store *store, const struct entry *entry, struct reading *reading,
                struct snapshot *graph, struct host_work work);
