#include "server/base/log.h"
#include "server/persistence/compaction.h"
#include "server/persistence/eviction.h"
#include "server/persistence/garbage.h"
#include "server/persistence/restore.h"

#include <stdlib.h>
#include <string.h>

/* A graph that is not stored costs a write once in so many versions. */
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
    is->owner = version->ownership.owner;
    is->shared = version->ownership.is_shared;
    is->vertices = version->vertices;
    is->edges = version->edges;
    is->directed = version->directed;
    is->weighted = version->weighted;
    is->labels = version->labels;
    is->knows_triangles = version->knows_triangles;
    is->triangles = version->knows_triangles ? version->triangles : 0;
}

static void plan_removal(struct turn *turn, struct stored *stored)
{
    turn->removed = stored->entry;
    turn->change.removed = &turn->removed;
    turn->change.keeps_file = stored->damage.kind != ERR_NONE;
}

static void plan_put(struct turn *turn, const struct stored *base, const struct version *version)
{
    const struct plan *plan = &turn->plan;
    struct entry_numbers *is = &turn->put.is;
    if (base)
        turn->put = base->entry;
    else
        is->graph = plan->snapshot.number;
    describe(&turn->put, version);
    if (plan->snapshot.number) {
        is->snapshot = plan->snapshot;
        is->snapshot_version = base ? plan->snapshot_version : version->number;
    }
    is->log_bytes += plan->record.length - plan->compacted_bytes;
    turn->change.put = &turn->put;
    turn->change.has_new_snapshot = plan->snapshot.number != 0;
    turn->change.record = plan->record;
}

static bool plan_change(struct turn *turn)
{
    struct plan *plan = &turn->plan;
    struct stored *stored = stored_of(plan->old);
    bool continues = plan->next ? plan->record.bytes != NULL : !plan->drops;
    if (plan->next && (continues || plan->snapshot.number) &&
        !eviction_check_restorable(turn->persistence, plan, &turn->footprint))
        return false;
    if (stored && continues)
        plan_put(turn, stored, plan->next ? plan->next : plan->old);
    else if (stored)
        plan_removal(turn, stored);
    if (!plan->next || continues || !turn->persistence->store)
        return true;
    if (plan->snapshot.number) {
        plan_put(turn, NULL, plan->next);
        turn->new_stored =
            persistence_new_stored(turn->persistence, plan->next->ownership.owner, &plan->err);
        return turn->new_stored != NULL;
    }
    if (plan->next->number > turn->persistence->commits.reserved_version)
        turn->change.highest_version = plan->next->number + VERSIONS_RESERVED_AT_ONCE;
    return true;
}

/* True if there is something to write. */
static bool begin_turn(struct turn *turn, struct persistence *persistence, struct commit *commit)
{
    *turn = (struct turn){persistence, .commit = commit};
    turn->plan.failed = !commit->prepare(commit->context, &turn->plan) || !plan_change(turn);
    const struct change *change = &turn->change;
    return !turn->plan.failed && (change->put || change->removed || change->highest_version);
}

static void write_change(void *context)
{
    struct turn *turn = context;
    const struct change *change = &turn->change;
    double started = now_ms();
    /* A graph that is not stored must work on a full disk, even if its versions go unrecorded. */
    turn->plan.failed = !store_commit(turn->persistence->store, change, &turn->plan.err) &&
                        (change->put || change->removed);
    turn->reserved_version = store_reserved_version(turn->persistence->store);
    turn->plan.store_ms = now_ms() - started;
}

static void settle_removal(struct turn *turn)
{
    struct version *old = turn->plan.old;
    bool keeps_file = turn->change.keeps_file;
    if (keeps_file) {
        turn->plan.kept_snapshot = turn->removed.is.snapshot.number;
        log_notice("the damaged graph %s is gone, but %s stays in the state directory",
                   quote_string(old->name).text,
                   file_name(turn->plan.kept_snapshot, FILE_SNAPSHOT).text);
    }
    if (old->restore)
        restore_discard_afterwards(old->restore, keeps_file);
    else
        garbage_collect_graph(turn->persistence, &turn->removed, keeps_file);
    compaction_abandon(old->stored);
    free(old->stored);
    old->stored = NULL;
}

static void settle_put(struct turn *turn, struct stored *stored)
{
    struct plan *plan = &turn->plan;
    stored->entry = turn->put;
    if (!plan->next)
        return;
    if (plan->old)
        plan->old->stored = NULL;
    plan->next->stored = stored;
    footprint_cover(&stored->footprint, turn->footprint);
    footprint_cover(&stored->footprint_after_compaction, turn->footprint);
    compaction_start_if_due(turn->persistence, plan->next);
}

static void end_turn(struct turn *turn)
{
    struct plan *plan = &turn->plan;
    struct catalog *catalog = turn->persistence->catalog;
    if (plan->failed) {
        free(plan->next);
        free(turn->new_stored);
    } else {
        if (turn->change.removed)
            settle_removal(turn);
        if (turn->new_stored)
            settle_put(turn, turn->new_stored);
        else if (turn->change.put && !turn->change.removed)
            settle_put(turn, plan->old->stored);
        if (plan->next)
            catalog_publish(catalog, plan->next);
        else if (plan->drops)
            catalog_drop(catalog, plan->old);
    }
    turn->commit->done(turn->commit->context, plan);
    turn->commit = NULL;
}

static void take_turns(struct persistence *persistence);

static void on_written(void *context)
{
    struct turn *turn = context;
    turn->persistence->commits.reserved_version = turn->reserved_version;
    if (turn->plan.failed) {
        turn->persistence->counts.failed_commits++;
        log_error("%s", turn->plan.err.message);
    }
    end_turn(turn);
    take_turns(turn->persistence);
}

/* A done() may enter another commit. That finds the turn still taken, so this does not recurse. */
static void take_turns(struct persistence *persistence)
{
    struct commits *commits = &persistence->commits;
    for (struct commit *first;
         !commits->current.commit && (first = TAILQ_FIRST(&commits->waiting));) {
        commits_withdraw(persistence, first);
        if (begin_turn(&commits->current, persistence, first)) {
            commits->task =
                (struct io_task){write_change, on_written, .context = &commits->current};
            io_thread_submit(&persistence->committer, &commits->task);
        } else {
            end_turn(&commits->current);
        }
    }
}

static bool may_pass(const struct persistence *persistence, const struct commit *commit)
{
    const struct commits *commits = &persistence->commits;
    return commit->unstored_version && commit->unstored_version <= commits->reserved_version &&
           persistence->committer.unfinished &&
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

void commits_enter(struct persistence *persistence, struct commit *commit)
{
    if (may_pass(persistence, commit)) {
        struct turn turn;
        begin_turn(&turn, persistence, commit);
        end_turn(&turn);
        return;
    }
    commit->is_waiting = true;
    enqueue(&persistence->commits, commit);
    take_turns(persistence);
}

void commits_withdraw(struct persistence *persistence, struct commit *commit)
{
    commit->is_waiting = false;
    TAILQ_REMOVE(&persistence->commits.waiting, commit, link);
}
