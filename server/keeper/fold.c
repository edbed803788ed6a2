#include "server/keeper/fold.h"

#include "runtime/host_limits.h"
#include "runtime/parallel.h"
#include "server/keeper/leftovers.h"
#include "server/limits.h"
#include "server/log.h"

#include <inttypes.h>
#include <stdlib.h>

/* Replay is to take less time than reading the snapshot. A byte of the log costs about as much as
 * SNAPSHOT_BYTES_PER_COST of those, and each record as much as BATCH_COST bytes more. */
enum { SNAPSHOT_BYTES_PER_COST = 16, BATCH_COST = 4 << 10, LEAST_COST = 1 << 20 };
/* Jobs are to keep most of the processor. */
enum { CORES_PER_THREAD = 4 };

struct fold {
    struct keeper *keeper;
    struct stored *stored; /* NULL once abandoned. */
    struct entry entry;    /* As it was at the start. */
    struct budget *host_memory;
    struct errand errand;
    struct commit commit;
    struct control control;
    uint64_t room; /* What user-disk leaves its owner. */

    struct snapshot graph; /* Held until it has been written. */
    struct snapshot_file file;
    bool was_read, was_written;
    struct error err;
};

static uint64_t replay_cost(const struct entry *entry)
{
    return entry->is.log_bytes + entry_batches(entry) * BATCH_COST;
}

static void measure_room(struct fold *fold)
{
    struct keeper_hooks hooks = fold->keeper->hooks;
    fold->room = hooks.disk_left(hooks.context, (uid_t)fold->entry.is.owner);
}

/* A snapshot can be far larger than its records, which declare any number of vertices at once. */
static bool check_growth(const struct fold *fold, struct error *err)
{
    uint64_t before = entry_bytes(&fold->entry);
    if (fold->file.bytes <= before || fold->file.bytes - before <= fold->room)
        return true;
    error_set(err, ERR_STORAGE,
              "a snapshot takes %" PRIu64 " bytes more, but its user's graphs leave %" PRIu64,
              fold->file.bytes - before, fold->room);
    return limit_blame(err, LIMIT_USER_DISK);
}

static bool read_lists(struct fold *fold, struct batch_work work)
{
    struct reading reading = {.only_lists = true, .may_hurry = true};
    struct snapshot lists;
    bool ok = store_read(fold->keeper->store, &fold->entry, &reading, &lists, work);
    fold->graph.image = lists.image;
    return ok;
}

static void rewrite(void *context)
{
    struct fold *fold = context;
    struct store *store = fold->keeper->store;
    struct batch_work work = {fold->host_memory, &fold->control, &fold->err};
    struct snapshot *graph = &fold->graph;
    parallel_set_threads((host_limits().cpus + CORES_PER_THREAD - 1) / CORES_PER_THREAD);
    fold->was_read = graph->image || read_lists(fold, work);
    fold->was_written = fold->was_read && snapshot_measure(graph, &fold->file.bytes, work) &&
                        check_growth(fold, &fold->err) &&
                        store_write(store, graph, &fold->file, work);
    snapshot_free(graph);
}

static void note_failure(struct fold *fold)
{
    fold->keeper->counts.failed_compactions++;
    fold->stored->cost_at_failed_fold = replay_cost(&fold->stored->entry);
    fold->stored->fold_lacked_memory = fold->err.kind == ERR_OUT_OF_MEMORY;
    if (!fold->was_read && fold->err.kind == ERR_STORAGE)
        keeper_note_damage(fold->stored, &fold->err);
    else
        log_warning("the log of %s was not compacted, and is kept: %s",
                    quote_string(fold->entry.name).text, fold->err.message);
}

static void end(void *context)
{
    struct fold *fold = context;
    fold->keeper->counts.compacting--;
    if (fold->stored) {
        fold->stored->fold = NULL;
        fold_if_due(fold->keeper,
                    catalog_find(fold->keeper->catalog, fold->entry.name, &fold->err));
    }
    free(fold);
}

static void remove_new_file(void *context)
{
    struct fold *fold = context;
    store_remove(fold->keeper->store, fold->file.number);
}

static bool prepare(void *context, struct plan *plan)
{
    struct fold *fold = context;
    plan->old = catalog_find(fold->keeper->catalog, fold->entry.name, &plan->err);
    plan->snapshot = fold->file;
    plan->snapshot_version = fold->entry.is.version;
    plan->folded_bytes = fold->entry.is.log_bytes;
    measure_room(fold);
    return fold->stored && check_growth(fold, &plan->err);
}

static void on_committed(void *context, const struct plan *plan)
{
    struct fold *fold = context;
    if (plan->failed) {
        fold->err = plan->err;
        if (fold->stored)
            note_failure(fold);
        fold->errand = (struct errand){remove_new_file, end, .context = fold};
        errands_send(&fold->keeper->background, &fold->errand);
        return;
    }
    fold->keeper->counts.compactions++;
    if (fold->stored) {
        fold->stored->cost_at_failed_fold = 0;
        fold->stored->fold_lacked_memory = false;
        fold->stored->footprint = fold->stored->footprint_after_fold;
    }
    leftovers_of_fold(fold->keeper, &fold->entry);
    end(fold);
}

static void on_rewritten(void *context)
{
    struct fold *fold = context;
    if (fold->was_read && fold->stored)
        fold->stored->damage = (struct error){0};
    if (fold->was_written) {
        commits_enter(fold->keeper, &fold->commit);
        return;
    }
    if (fold->stored)
        note_failure(fold);
    end(fold);
}

void fold_now(struct keeper *keeper, const struct version *version)
{
    struct stored *stored = version->stored;
    if (!entry_batches(&stored->entry) || stored->fold || control_stopped(&keeper->shutdown))
        return;
    struct fold *fold = stored->fold = malloc(sizeof *fold);
    if (!fold)
        return;
    *fold = (struct fold){
        keeper,
        stored,
        stored->entry,
        stored->host_memory,
        .errand = {rewrite, on_rewritten, .context = fold},
        .commit = {fold->entry.name, .prepare = prepare, .done = on_committed, .context = fold}};
    fold->graph.annotations = annotations_retain(&version->annotations);
    if (version->lists.image && !stored->damage.kind)
        fold->graph.image = graph_image_hold(version->lists.image);
    stored->footprint_after_fold = footprint_of(entry_arcs(&stored->entry), &version->annotations);
    measure_room(fold);
    keeper->counts.compacting++;
    errands_send(&keeper->background, &fold->errand);
}

void fold_if_due(struct keeper *keeper, const struct version *version)
{
    const struct stored *stored = version->stored;
    uint64_t due = stored->entry.is.snapshot.bytes / SNAPSHOT_BYTES_PER_COST;
    due = keeper->fixed_fold_cost ? keeper->fixed_fold_cost : due > LEAST_COST ? due : LEAST_COST;
    if (!stored->damage.kind && replay_cost(&stored->entry) >= stored->cost_at_failed_fold + due)
        fold_now(keeper, version);
}

void fold_abandon(struct stored *stored)
{
    if (!stored->fold)
        return;
    control_stop(&stored->fold->control, ERR_CANCELLED);
    stored->fold->stored = NULL;
    stored->fold = NULL;
}
