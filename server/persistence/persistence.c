#include "server/persistence/persistence.h"

#include "server/base/log.h"
#include "server/persistence/compaction.h"
#include "server/persistence/restore.h"

#include <stdlib.h>
#include <string.h>

struct stored *persistence_new_stored(struct persistence *persistence, uid_t owner,
                                      struct error *err)
{
    struct budget *host_memory =
        persistence->hooks.host_memory_of(persistence->hooks.context, owner);
    struct stored *stored = host_memory ? malloc(sizeof *stored) : NULL;
    if (stored)
        *stored = (struct stored){.host_memory = host_memory};
    else
        error_no_host_memory(err);
    return stored;
}

static bool list_graph(struct persistence *persistence, const struct entry *entry,
                       struct error *err)
{
    struct stored *stored = persistence_new_stored(persistence, (uid_t)entry->is.owner, err);
    if (!stored)
        return false;
    stored->entry = *entry;
    if (!catalog_list_stored(persistence->catalog, stored, err)) {
        free(stored);
        return false;
    }
    struct error damage;
    if (!store_summary(persistence->store, entry, &damage) && damage.kind == ERR_STORAGE)
        persistence_note_damage(stored, &damage);
    return true;
}

bool persistence_open(struct persistence *persistence, const char *path, struct catalog *catalog,
                      struct budget *host_memory, struct persistence_hooks hooks, struct error *err)
{
    const char *compaction_bytes = getenv("GQD_FOLD_BYTES");
    *persistence = (struct persistence){
        .catalog = catalog,
        .host_memory = host_memory,
        .hooks = hooks,
        .fixed_compaction_cost = compaction_bytes ? strtoull(compaction_bytes, NULL, 10) : 0};
    TAILQ_INIT(&persistence->commits.waiting);
    if (!path[0])
        return true;
    uv_loop_t *loop = catalog->cleanup->loop;
    struct inventory inventory;
    bool ok = (persistence->store = store_open(path, &inventory, err)) &&
              io_thread_open(&persistence->committer, loop, "gqd-commit", err) &&
              io_thread_open(&persistence->reader, loop, "gqd-recall", err) &&
              io_thread_open(&persistence->small_reader, loop, "gqd-recall-s", err) &&
              io_thread_open(&persistence->background, loop, "gqd-compact", err);
    for (size_t i = 0; ok && i < inventory.count; i++)
        ok = list_graph(persistence, &inventory.entries[i], err);
    catalog->highest_dropped = persistence->commits.reserved_version = inventory.highest.version;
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
    while (persistence->committer.unfinished || persistence->reader.unfinished ||
           persistence->small_reader.unfinished || persistence->background.unfinished ||
           cleanup_pending(catalog->cleanup))
        uv_run(catalog->cleanup->loop, UV_RUN_ONCE);
    io_thread_close(&persistence->committer);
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

uint64_t persistence_bytes_of(const struct persistence *persistence, uid_t owner)
{
    uint64_t bytes = 0;
    for (size_t i = 0; i < persistence->catalog->count; i++) {
        const struct version *version = persistence->catalog->named[i];
        if (version->stored && version->ownership.owner == owner)
            bytes += entry_bytes(&version->stored->entry);
    }
    return bytes;
}

void persistence_note_damage(struct stored *stored, const struct error *damage)
{
    if (strcmp(stored->damage.message, damage->message) != 0)
        log_error("%s", damage->message);
    stored->damage = *damage;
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
    /* Once, or notes would pile up before a slow disk, and fill the log before a full one. */
    bool is_due = has_unstored_total(version) && version->stored->noted_version != version->number;
    struct triangle_note *note = is_due ? malloc(sizeof *note) : NULL;
    if (!note)
        return;
    version->stored->noted_version = version->number;
    *note = (struct triangle_note){
        {note->name, .prepare = prepare_note, .done = free_note, .context = note},
        .catalog = persistence->catalog};
    strcpy(note->name, version->name);
    commits_enter(persistence, &note->commit);
}
