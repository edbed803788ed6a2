#include "server/persistence/compaction.h"

#include "runtime/host_limits.h"
#include "runtime/parallel.h"
#include "server/base/limits.h"
#include "server/base/log.h"
#include "server/persistence/garbage.h"

#include <inttypes.h>
#include <stdlib.h>

/* Replay is to take less time than reading the snapshot. A byte of the log costs about as much as
 * SNAPSHOT_BYTES_PER_COST of those, and each record as much as BATCH_COST bytes more. */
enum { SNAPSHOT_BYTES_PER_COST = 16, BATCH_COST = 4 << 10, LEAST_COST = 1 << 20 };
/* Jobs are to keep most of the processor. */
enum { CORES_PER_THREAD = 4 };

struct compaction {
    struct persistence *persistence;
    struct stored *stored; /* NULL once abandoned. */
    struct entry entry;    /* As it was at the start. */
    struct budget *host_memory;
    struct io_task task;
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

static void measure_room(struct compaction *compaction)
{
    struct persistence_hooks hooks = compaction->persistence->hooks;
    compaction->room = hooks.disk_left(hooks.context, (uid_t)compaction->entry.is.owner);
}

/* A snapshot can be far larger than its records, which declare any number of vertices at once. */
static bool check_growth(const struct compaction *compaction, struct error *err)
{
    uint64_t before = entry_bytes(&compaction->entry);
    if (compaction->file.bytes <= before || compaction->file.bytes - before <= compaction->room)
        return true;
    error_set(err, ERR_STORAGE,
              "a snapshot takes %" PRIu64 " bytes more, but its user's graphs leave %" PRIu64,
              compaction->file.bytes - before, compaction->room);
    return limit_blame(err, LIMIT_USER_DISK);
}

static bool read_csr(struct compaction *compaction, struct batch_work work)
{
    struct reading reading = {.only_lists = true, .may_hurry = true};
    struct snapshot lists;
    bool ok =
        store_read(compaction->persistence->store, &compaction->entry, &reading, &lists, work);
    compaction->graph.image = lists.image;
    return ok;
}

static void rewrite(void *context)
{
    struct compaction *compaction = context;
    struct store *store = compaction->persistence->store;
    struct batch_work work = {compaction->host_memory, &compaction->control, &compaction->err};
    struct snapshot *graph = &compaction->graph;
    parallel_set_threads((host_limits().cpus + CORES_PER_THREAD - 1) / CORES_PER_THREAD);
    compaction->was_read = graph->image || read_csr(compaction, work);
    compaction->was_written = compaction->was_read &&
                              snapshot_measure(graph, &compaction->file.bytes, work) &&
                              check_growth(compaction, &compaction->err) &&
                              store_write(store, graph, &compaction->file, work);
    snapshot_free(graph);
}

static void note_failure(struct compaction *compaction)
{
    compaction->persistence->counts.failed_compactions++;
    compaction->stored->cost_at_failed_compaction = replay_cost(&compaction->stored->entry);
    compaction->stored->compaction_lacked_memory = compaction->err.kind == ERR_OUT_OF_MEMORY;
    if (!compaction->was_read && compaction->err.kind == ERR_STORAGE)
        persistence_note_damage(compaction->stored, &compaction->err);
    else
        log_warning("the log of %s was not compacted, and is kept: %s",
                    quote_string(compaction->entry.name).text, compaction->err.message);
}

static void end(void *context)
{
    struct compaction *compaction = context;
    compaction->persistence->counts.compacting--;
    if (compaction->stored) {
        compaction->stored->compaction = NULL;
        compaction_start_if_due(compaction->persistence,
                                catalog_find(compaction->persistence->catalog,
                                             compaction->entry.name, &compaction->err));
    }
    free(compaction);
}

static void remove_new_file(void *context)
{
    struct compaction *compaction = context;
    store_remove(compaction->persistence->store, compaction->file.number);
}

static bool prepare(void *context, struct plan *plan)
{
    struct compaction *compaction = context;
    plan->old = catalog_find(compaction->persistence->catalog, compaction->entry.name, &plan->err);
    plan->snapshot = compaction->file;
    plan->snapshot_version = compaction->entry.is.version;
    plan->compacted_bytes = compaction->entry.is.log_bytes;
    measure_room(compaction);
    return compaction->stored && check_growth(compaction, &plan->err);
}

static void on_committed(void *context, const struct plan *plan)
{
    struct compaction *compaction = context;
    if (plan->failed) {
        compaction->err = plan->err;
        if (compaction->stored)
            note_failure(compaction);
        compaction->task = (struct io_task){remove_new_file, end, .context = compaction};
        io_thread_submit(&compaction->persistence->background, &compaction->task);
        return;
    }
    compaction->persistence->counts.compactions++;
    if (compaction->stored) {
        compaction->stored->cost_at_failed_compaction = 0;
        compaction->stored->compaction_lacked_memory = false;
        compaction->stored->footprint = compaction->stored->footprint_after_compaction;
    }
    garbage_collect_compaction(compaction->persistence, &compaction->entry);
    end(compaction);
}

static void on_rewritten(void *context)
{
    struct compaction *compaction = context;
    if (compaction->was_read && compaction->stored)
        compaction->stored->damage = (struct error){0};
    if (compaction->was_written) {
        commits_enter(compaction->persistence, &compaction->commit);
        return;
    }
    if (compaction->stored)
        note_failure(compaction);
    end(compaction);
}

void compaction_start(struct persistence *persistence, const struct version *version)
{
    struct stored *stored = version->stored;
    if (!entry_batches(&stored->entry) || stored->compaction ||
        control_stopped(&persistence->shutdown))
        return;
    struct compaction *compaction = stored->compaction = malloc(sizeof *compaction);
    if (!compaction)
        return;
    *compaction = (struct compaction){persistence,
                                      stored,
                                      stored->entry,
                                      stored->host_memory,
                                      .task = {rewrite, on_rewritten, .context = compaction},
                                      .commit = {compaction->entry.name, .prepare = prepare,
                                                 .done = on_committed, .context = compaction}};
    compaction->graph.annotations = annotations_retain(&version->annotations);
    if (version->csr.image && !stored->damage.kind)
        compaction->graph.image = graph_image_hold(version->csr.image);
    stored->footprint_after_compaction =
        footprint_of(entry_arcs(&stored->entry), &version->annotations);
    measure_room(compaction);
    persistence->counts.compacting++;
    io_thread_submit(&persistence->background, &compaction->task);
}

void compaction_start_if_due(struct persistence *persistence, const struct version *version)
{
    const struct stored *stored = version->stored;
    uint64_t due = stored->entry.is.snapshot.bytes / SNAPSHOT_BYTES_PER_COST;
    due = persistence->fixed_compaction_cost ? persistence->fixed_compaction_cost
          : due > LEAST_COST                 ? due
                                             : LEAST_COST;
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
