#include "server/persistence/compaction.h"

#include "runtime/arithmetic.h"
#include "runtime/host_limits.h"
#include "runtime/parallel.h"
#include "server/access/quota.h"
#include "server/base/limits.h"
#include "server/base/log.h"
#include "server/persistence/garbage.h"

#include <inttypes.h>
#include <stdlib.h>

/* A log is compacted once replaying it would take as long as reading the snapshot. Cost is in bytes
 * of log. One unit takes as long as SNAPSHOT_BYTES_PER_COST bytes of snapshot, and each record adds
 * BATCH_COST. */
enum { SNAPSHOT_BYTES_PER_COST = 16, BATCH_COST = 4 << 10, LEAST_COST = 1 << 20 };
/* Compaction takes one core in so many, and leaves the rest to jobs. */
enum { CORES_PER_THREAD = 4 };

struct compaction {
    struct persistence *persistence;
    struct stored *stored; /* NULL once abandoned. */
    struct entry entry;    /* As it was at the start. */
    struct account *owner;
    struct hooks waiters; /* For this compaction and all older ones. */
    TAILQ_ENTRY(compaction) link;
    struct task task;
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

/* Checks user-disk. A snapshot can be far larger than the log that it replaces, since one short
 * record can declare any number of vertices. */
static bool check_growth(const struct compaction *run, struct error *err)
{
    uint64_t before = entry_bytes(&run->entry);
    if (run->file.bytes <= before || run->file.bytes - before <= run->room)
        return true;
    error_set(err, ERR_STORAGE,
              "a snapshot takes %" PRIu64 " bytes more, but its user's graphs leave %" PRIu64,
              run->file.bytes - before, run->room);
    return limit_blame(err, LIMIT_USER_DISK);
}

static bool read_csr(struct compaction *run, struct host_work work)
{
    struct reading reading = {.only_lists = true, .may_hurry = true};
    struct snapshot csr;
    bool ok = store_read(run->persistence->store, &run->entry, &reading, &csr, work);
    run->graph.image = csr.image;
    return ok;
}

static void rewrite(void *context)
{
    struct compaction *run = context;
    struct store *store = run->persistence->store;
    struct host_work work = {&run->owner->host_memory, &run->control, &run->err};
    struct snapshot *graph = &run->graph;
    parallel_set_threads(divide_up(host_limits().cpus, CORES_PER_THREAD));
    run->was_read = graph->image || read_csr(run, work);
    run->was_written = run->was_read && snapshot_measure(graph, &run->file.bytes, work) &&
                       check_growth(run, &run->err) && store_write(store, graph, &run->file, work);
    snapshot_free(graph);
}

static void note_failure(struct compaction *run)
{
    run->persistence->counts.failed_compactions++;
    run->stored->cost_at_failed_compaction = replay_cost(&run->stored->entry);
    run->stored->compaction_lacked_memory = run->err.kind == ERR_OUT_OF_MEMORY;
    if (!run->was_read && run->err.kind == ERR_STORAGE)
        stored_note_damage(run->stored, &run->err);
    else
        log_warning("the log of %s was not compacted, and is kept: %s",
                    quote_string(run->entry.name).text, run->err.message);
}

static void end(void *context)
{
    struct compaction *run = context;
    struct persistence *persistence = run->persistence;
    struct compaction *older = TAILQ_PREV(run, compaction_list, link);
    TAILQ_REMOVE(&persistence->compactions, run, link);
    persistence->counts.compacting--;
    if (run->stored) {
        run->stored->compaction = NULL;
        compaction_start_if_due(persistence,
                                catalog_find(persistence->catalog, run->entry.name, &run->err));
    }
    if (older)
        TAILQ_CONCAT(&older->waiters, &run->waiters, link);
    while (!TAILQ_EMPTY(&run->waiters))
        hook_fire(&run->waiters, TAILQ_FIRST(&run->waiters));
    free(run);
}

static void remove_new_file(void *context)
{
    struct compaction *run = context;
    store_remove(run->persistence->store, run->file.number);
}

static bool prepare(void *context, struct plan *plan)
{
    struct compaction *run = context;
    plan->old = catalog_find(run->persistence->catalog, run->entry.name, &plan->err);
    plan->snapshot = run->file;
    plan->snapshot_version = run->entry.is.version;
    plan->compacted_bytes = run->entry.is.log_bytes;
    run->room = quota_disk_left(run->persistence->catalog, run->owner);
    return run->stored && check_growth(run, &plan->err);
}

static void on_committed(void *context, const struct plan *plan)
{
    struct compaction *run = context;
    if (plan->failed) {
        run->err = plan->err;
        if (run->stored)
            note_failure(run);
        run->task = (struct task){remove_new_file, end, .context = run};
        io_thread_submit(&run->persistence->background, &run->task);
        return;
    }
    run->persistence->counts.compactions++;
    if (run->stored) {
        run->stored->cost_at_failed_compaction = 0;
        run->stored->compaction_lacked_memory = false;
        run->stored->footprint = run->stored->footprint_after_compaction;
    }
    garbage_collect_compaction(run->persistence, &run->entry);
    end(run);
}

static void on_rewritten(void *context)
{
    struct compaction *run = context;
    if (run->was_read && run->stored)
        run->stored->damage = (struct error){0};
    if (run->was_written) {
        commits_enter(&run->persistence->commits, &run->commit);
        return;
    }
    if (run->stored)
        note_failure(run);
    end(run);
}

void compaction_start(struct persistence *persistence, const struct version *version)
{
    struct stored *stored = version->stored;
    if (!entry_batches(&stored->entry) || stored->compaction ||
        control_stopped(&persistence->shutdown))
        return;
    struct compaction *run = stored->compaction = malloc(sizeof *run);
    if (!run)
        return;
    *run = (struct compaction){
        persistence,
        stored,
        stored->entry,
        version->ownership.owner,
        .task = {rewrite, on_rewritten, .context = run},
        .commit = {run->entry.name, .prepare = prepare, .done = on_committed, .context = run}};
    run->graph.annotations = annotations_retain(&version->annotations);
    if (version->csr.image && !stored->damage.kind)
        run->graph.image = graph_image_hold(version->csr.image);
    stored->footprint_after_compaction =
        footprint_of(entry_arcs(&stored->entry), &version->annotations);
    run->room = quota_disk_left(run->persistence->catalog, run->owner);
    persistence->counts.compacting++;
    TAILQ_INIT(&run->waiters);
    TAILQ_INSERT_TAIL(&persistence->compactions, run, link);
    io_thread_submit(&persistence->background, &run->task);
}

void compaction_start_if_due(struct persistence *persistence, const struct version *version)
{
    const struct stored *stored = version->stored;
    uint64_t due = stored->entry.is.snapshot.bytes / SNAPSHOT_BYTES_PER_COST;
    due = larger(due, LEAST_COST);
    if (persistence->fixed_compaction_cost)
        due = persistence->fixed_compaction_cost;
    if (!stored->damage.kind &&
        replay_cost(&stored->entry) >= stored->cost_at_failed_compaction + due)
        compaction_start(persistence, version);
}

void compaction_abandon(struct stored *stored)
{
    if (!stored->compaction)
        return;
    control_stop(&stored->compaction->control, ERR_CANCELLED);
    stored->compaction->stored = NULL;
    stored->compaction = NULL;
}

void compaction_await(struct persistence *persistence, struct hook *hook, hook_fn *call,
                      void *context)
{
    struct compaction *newest = TAILQ_LAST(&persistence->compactions, compaction_list);
    if (newest)
        hook_set(&newest->waiters, hook, call, context);
    else
        call(context);
}
