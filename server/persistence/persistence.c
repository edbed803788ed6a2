#include "server/persistence/persistence.h"

#include "server/persistence/compaction.h"
#include "server/persistence/eviction.h"
#include "server/persistence/garbage.h"
#include "server/persistence/restore.h"

#include <stdlib.h>
#include <string.h>

static bool list_graph(struct persistence *persistence, struct accounts *accounts,
                       const struct entry *entry, struct error *err)
{
    struct account *owner = accounts_get(accounts, (uid_t)entry->is.owner);
    struct stored *stored = owner ? calloc(1, sizeof *stored) : NULL;
    if (!stored)
        return error_no_host_memory(err);
    stored->entry = *entry;
    if (!catalog_list_stored(persistence->catalog, stored, owner, err)) {
        free(stored);
        return false;
    }
    struct error damage;
    if (!store_summary(persistence->store, entry, &damage) && damage.kind == ERR_STORAGE)
        stored_note_damage(stored, &damage);
    return true;
}

static bool check_restorable(void *persistence, struct plan *plan, struct footprint *footprint)
{
    return eviction_check_restorable(persistence, plan, footprint);
}

static void on_removed(void *persistence, struct version *old, bool keeps_file)
{
    if (old->restore)
        restore_discard_afterwards(old->restore, keeps_file);
    else
        garbage_collect_graph(persistence, &old->stored->entry, keeps_file);
    compaction_abandon(old->stored);
}

static void on_stored(void *persistence, struct version *next)
{
    compaction_start_if_due(persistence, next);
}

bool persistence_open(struct persistence *persistence, struct accounts *accounts, struct error *err)
{
    const char *path = accounts->settings->state_dir, *cost = getenv("GQD_FOLD_BYTES");
    struct catalog *catalog = persistence->catalog;
    struct commits *commits = &persistence->commits;
    persistence->host_memory = accounts->host_memory;
    persistence->fixed_compaction_cost = cost ? strtoull(cost, NULL, 10) : 0;
    *commits = (struct commits){.catalog = catalog,
                                .hooks = {check_restorable, on_removed, on_stored, persistence}};
    TAILQ_INIT(&commits->waiting);
    TAILQ_INIT(&persistence->compactions);
    if (!path[0])
        return true;
    uv_loop_t *loop = catalog->cleanup->loop;
    struct inventory inventory;
    bool ok = (persistence->store = commits->store = store_open(path, &inventory, err)) &&
              io_thread_open(&persistence->commits.thread, loop, "gqd-commit", err) &&
              io_thread_open(&persistence->reader, loop, "gqd-recall", err) &&
              io_thread_open(&persistence->small_reader, loop, "gqd-recall-s", err) &&
              io_thread_open(&persistence->background, loop, "gqd-compact", err);
    for (size_t i = 0; ok && i < inventory.count; i++)
        ok = list_graph(persistence, accounts, &inventory.entries[i], err);
    catalog->highest_dropped = commits->reserved_version = inventory.highest.version;
    free(inventory.entries);
    return ok;
}

void persistence_stop(struct persistence *persistence)
{
    struct catalog *catalog = persistence->catalog;
    struct version *version;
    control_stop(&persistence->shutdown, ERR_CANCELLED);
    TAILQ_FOREACH (version, &catalog->by_use, use_link) {
        if (version->restore)
            restore_cancel(version->restore);
        if (version->stored)
            compaction_abandon(version->stored);
    }
    /* A cleanup task may yet start a restore. */
    while (io_thread_is_busy(&persistence->commits.thread) ||
           io_thread_is_busy(&persistence->reader) ||
           io_thread_is_busy(&persistence->small_reader) ||
           io_thread_is_busy(&persistence->background) || cleanup_pending(catalog->cleanup))
        uv_run(catalog->cleanup->loop, UV_RUN_ONCE);
    io_thread_close(&persistence->commits.thread);
    io_thread_close(&persistence->reader);
    io_thread_close(&persistence->small_reader);
    io_thread_close(&persistence->background);
    for (size_t i = 0; i < catalog->count; i++) {
        free(catalog->named[i]->stored);
        catalog->named[i]->stored = NULL;
    }
}

void persistence_close(struct persistence *persistence)
{
    store_close(persistence->store);
}

struct store_stats persistence_stats(const struct persistence *persistence)
{
    struct store_stats stats = persistence->counts;
    stats.failed_commits = persistence->commits.failed;
    for (size_t i = 0; i < persistence->catalog->count; i++) {
        const struct stored *stored = persistence->catalog->named[i]->stored;
        if (!stored)
            continue;
        stats.graphs++;
        stats.damaged_graphs += stored->damage.kind != ERR_NONE;
        stats.bytes += entry_bytes(&stored->entry);
        stats.log_bytes += stored->entry.is.log_bytes;
        stats.log_batches += entry_batches(&stored->entry);
    }
    return stats;
}

struct triangle_note {
    struct commit commit;
    struct catalog *catalog;
    char name[MAX_NAME_BYTES + 1];
};

static bool has_unstored_total(const struct version *version)
{
    return version && version->stored && version->knows_triangles &&
           !version->stored->entry.is.knows_triangles;
}

static bool prepare_note(void *context, struct plan *plan)
{
    const struct triangle_note *note = context;
    plan->old = catalog_find(note->catalog, note->name, &plan->err);
    return has_unstored_total(plan->old);
}

static void free_note(void *note, const struct plan *plan)
{
    (void)plan;
    free(note);
}

void persistence_note_triangles(struct persistence *persistence, const struct version *version)
{
    /* Once for each version, or these commits would pile up on a slow disk, and on a full one each
     * would log an error. */
    bool is_due = has_unstored_total(version) && version->stored->noted_version != version->number;
    struct triangle_note *note = is_due ? malloc(sizeof *note) : NULL;
    if (!note)
        return;
    version->stored->noted_version = version->number;
    *note = (struct triangle_note){
        {note->name, .prepare = prepare_note, .done = free_note, .context = note},
        .catalog = persistence->catalog};
    strcpy(note->name, version->name);
    commits_enter(&persistence->commits, &note->commit);
}
