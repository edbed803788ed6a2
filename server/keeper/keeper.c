#include "server/keeper/keeper.h"

#include "server/keeper/fold.h"
#include "server/keeper/recall.h"
#include "server/log.h"

#include <stdlib.h>
#include <string.h>

struct stored *keeper_new_stored(struct keeper *keeper, uid_t owner, struct error *err)
{
    struct budget *host_memory = keeper->hooks.host_memory_of(keeper->hooks.context, owner);
    struct stored *stored = host_memory ? malloc(sizeof *stored) : NULL;
    if (stored)
        *stored = (struct stored){.host_memory = host_memory};
    else
        error_no_host_memory(err);
    return stored;
}

static bool list_graph(struct keeper *keeper, const struct entry *entry, struct error *err)
{
    struct stored *stored = keeper_new_stored(keeper, (uid_t)entry->is.owner, err);
    if (!stored)
        return false;
    stored->entry = *entry;
    if (!catalog_list_stored(keeper->catalog, stored, err)) {
        free(stored);
        return false;
    }
    struct error damage;
    if (!store_summary(keeper->store, entry, &damage) && damage.kind == ERR_STORAGE)
        keeper_note_damage(stored, &damage);
    return true;
}

bool keeper_open(struct keeper *keeper, const char *path, struct catalog *catalog,
                 struct budget *host_memory, struct keeper_hooks hooks, struct error *err)
{
    const char *fold_bytes = getenv("GQD_FOLD_BYTES");
    *keeper = (struct keeper){.catalog = catalog,
                              .host_memory = host_memory,
                              .hooks = hooks,
                              .fixed_fold_cost = fold_bytes ? strtoull(fold_bytes, NULL, 10) : 0};
    TAILQ_INIT(&keeper->commits.waiting);
    if (!path[0])
        return true;
    uv_loop_t *loop = catalog->chores->loop;
    struct inventory inventory;
    bool ok = (keeper->store = store_open(path, &inventory, err)) &&
              errands_open(&keeper->committer, loop, "gqd-commit", err) &&
              errands_open(&keeper->recaller, loop, "gqd-recall", err) &&
              errands_open(&keeper->small_recaller, loop, "gqd-recall-s", err) &&
              errands_open(&keeper->background, loop, "gqd-compact", err);
    for (size_t i = 0; ok && i < inventory.count; i++)
        ok = list_graph(keeper, &inventory.entries[i], err);
    catalog->highest_dropped = keeper->commits.reserved_version = inventory.highest.version;
    free(inventory.entries);
    return ok;
}

void keeper_stop(struct keeper *keeper)
{
    struct catalog *catalog = keeper->catalog;
    struct version *version;
    control_stop(&keeper->shutdown, ERR_CANCELLED);
    TAILQ_FOREACH (version, &catalog->by_use, use_link) {
        if (version->recall)
            recall_call_off(version->recall);
        if (version->stored)
            fold_abandon(version->stored);
    }
    /* A chore may yet start a recall. */
    while (keeper->committer.unfinished || keeper->recaller.unfinished ||
           keeper->small_recaller.unfinished || keeper->background.unfinished ||
           chores_pending(catalog->chores))
        uv_run(catalog->chores->loop, UV_RUN_ONCE);
    errands_close(&keeper->committer);
    errands_close(&keeper->recaller);
    errands_close(&keeper->small_recaller);
    errands_close(&keeper->background);
    for (size_t i = 0; i < catalog->count; i++) {
        free(catalog->named[i]->stored);
        catalog->named[i]->stored = NULL;
    }
}

void keeper_close(struct keeper *keeper)
{
    store_close(keeper->store);
}

struct store_stats keeper_stats(const struct keeper *keeper)
{
    struct store_stats stats = keeper->counts;
    for (size_t i = 0; i < keeper->catalog->count; i++) {
        const struct stored *stored = keeper->catalog->named[i]->stored;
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

uint64_t keeper_bytes_of(const struct keeper *keeper, uid_t owner)
{
    uint64_t bytes = 0;
    for (size_t i = 0; i < keeper->catalog->count; i++) {
        const struct version *version = keeper->catalog->named[i];
        if (version->stored && version->ownership.owner == owner)
            bytes += entry_bytes(&version->stored->entry);
    }
    return bytes;
}

void keeper_note_damage(struct stored *stored, const struct error *damage)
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

void keeper_note_triangles(struct keeper *keeper, const struct version *version)
{
    /* Once, or notes would pile up before a slow disk, and fill the log before a full one. */
    bool is_due = has_unstored_total(version) && version->stored->noted_version != version->number;
    struct triangle_note *note = is_due ? malloc(sizeof *note) : NULL;
    if (!note)
        return;
    version->stored->noted_version = version->number;
    *note = (struct triangle_note){
        {note->name, .prepare = prepare_note, .done = free_note, .context = note},
        .catalog = keeper->catalog};
    strcpy(note->name, version->name);
    commits_enter(keeper, &note->commit);
}
