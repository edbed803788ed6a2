#include "server/persistence/commits.h"

#include "server/base/log.h"

#include <stdlib.h>
#include <string.h>

/* Version numbers are reserved on the disk in blocks, so that a graph which is not stored seldom
 * costs a write. */
enum { VERSIONS_RESERVED_AT_ONCE = 1000 };

static struct stored *stored_of(const struct version *version)
{
    return version ? version->stored : NULL;
}

static void describe(struct entry *entry, const struct version *version)
{
    struct entry_numbers *is = &entry->is;
    strcpy(entry->name, version->name);
    is->version = version->number;
    is->owner = version->ownership.owner->uid;
    is->shared = version->ownership.is_shared;
    is->vertices = version->vertices;
    is->edges = version->edges;
    is->directed = version->directed;
    is->weighted = version->weighted;
    is->labels = version->labels;
    is->knows_triangles = version->knows_triangles;
    is->triangles = version->knows_triangles ? version->triangles : 0;
}

static void plan_removal(struct txn *txn, struct stored *stored)
{
    txn->removed = stored->entry;
    txn->change.removed = &txn->removed;
    txn->change.keeps_file = stored->damage.kind != ERR_NONE;
}

static void plan_put(struct txn *txn, const struct stored *base, const struct version *version)
{
    const struct plan *plan = &txn->plan;
    struct entry_numbers *is = &txn->put.is;
    if (base)
        txn->put = base->entry;
    else
        is->graph = plan->snapshot.number;
    describe(&txn->put, version);
    if (plan->snapshot.number) {
        is->snapshot = plan->snapshot;
        is->snapshot_version = base ? plan->snapshot_version : version->number;
    }
    is->log_bytes += plan->record.length - plan->compacted_bytes;
    txn->change.put = &txn->put;
    txn->change.has_new_snapshot = plan->snapshot.number != 0;
    txn->change.record = plan->record;
}

static bool plan_change(struct txn *txn)
{
    struct plan *plan = &txn->plan;
    const struct commit_hooks *hooks = &txn->commits->hooks;
    struct stored *stored = stored_of(plan->old);
    bool continues = plan->next ? plan->record.bytes != NULL : !plan->drops;
    if (plan->next && (continues || plan->snapshot.number) &&
        !hooks->check(hooks->context, plan, &txn->footprint))
        return false;
    if (stored && continues)
        plan_put(txn, stored, plan->next ? plan->next : plan->old);
    else if (stored)
        plan_removal(txn, stored);
    if (!plan->next || continues || !txn->commits->store)
        return true;
    if (plan->snapshot.number) {
        plan_put(txn, NULL, plan->next);
        txn->new_stored = calloc(1, sizeof *txn->new_stored);
        return txn->new_stored || error_no_host_memory(&plan->err);
    }
    if (plan->next->number > txn->commits->reserved_version)
        txn->change.highest_version = plan->next->number + VERSIONS_RESERVED_AT_ONCE;
    return true;
}

/* True if there is something to write. */
static bool begin_txn(struct txn *txn, struct commits *commits, struct commit *commit)
{
    *txn = (struct txn){commits, .commit = commit};
    txn->plan.failed = !commit->prepare(commit->context, &txn->plan) || !plan_change(txn);
    const struct change *change = &txn->change;
    return !txn->plan.failed && (change->put || change->removed || change->highest_version);
}

static void write_change(void *context)
{
    struct txn *txn = context;
    const struct change *change = &txn->change;
    double started = now_ms();
    /* A graph that is not stored must work on a full disk, even if its versions go unrecorded. */
    txn->plan.failed = !store_commit(txn->commits->store, change, &txn->plan.err) &&
                       (change->put || change->removed);
    txn->reserved_version = store_reserved_version(txn->commits->store);
    txn->plan.store_ms = now_ms() - started;
}

static void settle_removal(struct txn *txn)
{
    struct version *old = txn->plan.old;
    bool keeps_file = txn->change.keeps_file;
    if (keeps_file) {
        txn->plan.kept_snapshot = txn->removed.is.snapshot.number;
        log_notice("the damaged graph %s is gone, but %s stays in the state directory",
                   quote_string(old->name).text,
                   file_name(txn->plan.kept_snapshot, FILE_SNAPSHOT).text);
    }
    txn->commits->hooks.on_removed(txn->commits->hooks.context, old, keeps_file);
    free(old->stored);
    old->stored = NULL;
}

static void settle_put(struct txn *txn, struct stored *stored)
{
    struct plan *plan = &txn->plan;
    stored->entry = txn->put;
    if (!plan->next)
        return;
    if (plan->old)
        plan->old->stored = NULL;
    plan->next->stored = stored;
    footprint_cover(&stored->footprint, txn->footprint);
    footprint_cover(&stored->footprint_after_compaction, txn->footprint);
    txn->commits->hooks.on_stored(txn->commits->hooks.context, plan->next);
}

static void end_txn(struct txn *txn)
{
    struct plan *plan = &txn->plan;
    struct catalog *catalog = txn->commits->catalog;
    if (plan->failed) {
        free(plan->next);
        free(txn->new_stored);
    } else {
        if (txn->change.removed)
            settle_removal(txn);
        if (txn->new_stored)
            settle_put(txn, txn->new_stored);
        else if (txn->change.put && !txn->change.removed)
            settle_put(txn, plan->old->stored);
        if (plan->next)
            catalog_publish(catalog, plan->next);
        else if (plan->drops)
            catalog_drop(catalog, plan->old);
    }
    txn->commit->done(txn->commit->context, plan);
    txn->commit = NULL;
}

static void run_queue(struct commits *commits);

static void on_written(void *context)
{
    struct txn *txn = context;
    txn->commits->reserved_version = txn->reserved_version;
    if (txn->plan.failed) {
        txn->commits->failed++;
        log_error("%s", txn->plan.err.message);
    }
    end_txn(txn);
    run_queue(txn->commits);
}

/* A done() may enter another commit. commits->current is still set then, so this does not
 * recurse. */
static void run_queue(struct commits *commits)
{
    for (struct commit *first;
         !commits->current.commit && (first = TAILQ_FIRST(&commits->waiting));) {
        commits_withdraw(commits, first);
        if (begin_txn(&commits->current, commits, first)) {
            commits->task = (struct task){write_change, on_written, .context = &commits->current};
            io_thread_submit(&commits->thread, &commits->task);
        } else {
            end_txn(&commits->current);
        }
    }
}

static bool may_pass(const struct commits *commits, const struct commit *commit)
{
    return commit->unstored_version && commit->unstored_version <= commits->reserved_version &&
           io_thread_is_busy(&commits->thread) &&
           strcmp(commit->name, commits->current.commit->name) != 0;
}

/* At the end of the round after its user's last commit, or else of the first round. */
static void enqueue(struct commits *commits, struct commit *commit)
{
    struct commit *other = TAILQ_LAST(&commits->waiting, commit_list);
    while (other && other->user != commit->user)
        other = TAILQ_PREV(other, commit_list, link);
    struct commit *next = other ? other : TAILQ_FIRST(&commits->waiting);
    commit->round = other ? other->round + 1 : next ? next->round : 0;
    while (next && next->round <= commit->round)
        next = TAILQ_NEXT(next, link);
    if (next)
        TAILQ_INSERT_BEFORE(next, commit, link);
    else
        TAILQ_INSERT_TAIL(&commits->waiting, commit, link);
}

void commits_enter(struct commits *commits, struct commit *commit)
{
    if (may_pass(commits, commit)) {
        struct txn txn;
        begin_txn(&txn, commits, commit);
        end_txn(&txn);
        return;
    }
    commit->is_waiting = true;
    enqueue(commits, commit);
    run_queue(commits);
}

void commits_withdraw(struct commits *commits, struct commit *commit)
{
    commit->is_waiting = false;
    TAILQ_REMOVE(&commits->waiting, commit, link);
}
