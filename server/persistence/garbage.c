#include "server/persistence/garbage.h"

#include <stdlib.h>

struct garbage {
    struct task task;
    struct persistence *persistence;
    uint64_t snapshot;      /* 0 for none. */
    struct record_key last; /* Its version is 0 for none. */
};

static void remove_all(void *context)
{
    const struct garbage *garbage = context;
    struct persistence *persistence = garbage->persistence;
    if (garbage->snapshot)
        store_remove(persistence->store, garbage->snapshot);
    if (garbage->last.version)
        store_sweep(persistence->store, garbage->last, &persistence->shutdown);
}

static void remove_in_background(struct persistence *persistence, uint64_t snapshot,
                                 const struct entry *entry)
{
    struct garbage *garbage = malloc(sizeof *garbage);
    if (!garbage)
        return;
    *garbage = (struct garbage){{remove_all, free, .context = garbage},
                                persistence,
                                snapshot,
                                {entry->is.graph, entry->is.version}};
    io_thread_submit(&persistence->background, &garbage->task);
}

void garbage_collect_graph(struct persistence *persistence, const struct entry *removed,
                           bool keeps_file)
{
    struct garbage *file = keeps_file ? NULL : malloc(sizeof *file);
    if (file) {
        *file =
            (struct garbage){.persistence = persistence, .snapshot = removed->is.snapshot.number};
        cleanup_add(persistence->catalog->cleanup, remove_all, free, file);
    }
    if (entry_batches(removed))
        remove_in_background(persistence, 0, removed);
}

void garbage_collect_compaction(struct persistence *persistence, const struct entry *compacted)
{
    remove_in_background(persistence, compacted->is.snapshot.number, compacted);
}
