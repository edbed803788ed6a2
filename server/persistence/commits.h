/* Every change to what a name means is a commit. Commits take turns: one is checked on the loop,
 * made durable off it, and only then shown in the catalog; and the next is checked after that. So
 * what was checked still holds, no client sees what a crash could undo, and nothing can fail or be
 * cancelled once it is on the disk. Without a state directory all of that happens at once.
 * Loop thread only. */
#pragma once

#include "server/catalog/catalog.h"
#include "server/catalog/stored.h"
#include "server/loop/io_thread.h"
#include "server/store/store.h"

struct plan {
    /* What prepare() settles. It starts zeroed. */
    struct version *old;  /* Has the name; NULL if none has. */
    struct version *next; /* From catalog_draft(), which the plan takes; NULL for none. */
    bool drops;           /* If neither this nor `next` is set, `old` keeps the name. */
    /* With `next`, its snapshot. Without, a later one for `old`, of `snapshot_version`. */
    struct snapshot_file snapshot;
    uint64_t snapshot_version, compacted_bytes;
    struct record record; /* Borrowed: the batch from `old` to `next`, if that is stored. */

    /* The outcome. After a success `old` may be gone, and `next` is the catalog's. */
    bool failed;
    struct error err;
    double store_ms;
    uint64_t kept_snapshot; /* The damaged file that stays although its graph has gone, or 0. */
};

struct commit {
    const char *name;
    /* For an update of a graph that is not stored, the new version's number; otherwise 0. Such a
     * commit need not wait for those of other names. */
    uint64_t unstored_version;
    /* At its turn. If it fails, saying why in plan->err, nothing changes. */
    bool (*prepare)(void *context, struct plan *plan);
    void (*done)(void *context, const struct plan *plan);
    void *context;
    const void *user; /* Only compared; NULL for the daemon's own commits. */

    bool is_waiting;
    uint64_t round; /* Of the round robin: a user has at most one commit in each. */
    TAILQ_ENTRY(commit) link;
};

/* A commit from its prepare() to its done(). */
struct txn {
    struct commits *commits;
    struct commit *commit;
    struct plan plan;
    struct entry removed, put;
    struct change change;
    struct stored *new_stored;
    struct footprint footprint; /* Of plan.next and its record, if they are stored. */
    uint64_t reserved_version;  /* After the write. */
};

/* What the owner of the queue adds to each commit that touches a stored graph. */
struct commit_hooks {
    /* Whether plan->next may be stored. Gives the footprint of that version and its record. */
    bool (*check)(void *context, struct plan *plan, struct footprint *footprint);
    /* The graph of `old` has left the disk's catalog, and old->stored is about to be freed. */
    void (*on_removed)(void *context, struct version *old, bool keeps_file);
    /* `next` is on the disk, and about to take its name. */
    void (*on_stored)(void *context, struct version *next);
    void *context;
};

struct commits {
    struct store *store; /* NULL without a state directory. */
    struct catalog *catalog;
    struct commit_hooks hooks;
    struct io_thread thread;
    uint64_t failed;                         /* Writes, since the daemon started. */
    TAILQ_HEAD(commit_list, commit) waiting; /* By round. */
    struct txn current;                      /* Its `commit` is NULL if there is none. */
    struct task task;
    /* Stored as the highest version that a graph which is not stored may have had, so that no
     * number is used twice after a restart. */
    uint64_t reserved_version;
};

/* Calls prepare() and then done(), now or later. Users take turns, and each one's commits keep
 * their order. */
void commits_enter(struct commits *commits, struct commit *commit);
/* Requires commit->is_waiting. Neither is called. */
void commits_withdraw(struct commits *commits, struct commit *commit);
