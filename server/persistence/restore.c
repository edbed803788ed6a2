#include "server/persistence/restore.h"

#include "runtime/arithmetic.h"
#include "server/persistence/compaction.h"
#include "server/persistence/eviction.h"
#include "server/persistence/garbage.h"

#include <stdlib.h>

/* A graph within both is read in some milliseconds, and need not queue behind a large one. */
enum { SMALL_BYTES = 2 << 20, SMALL_BATCHES = 256 };
/* Each failure reads the graph again, so after this many even tiny graphs are evicted for it. */
enum { FAILURES_BEFORE_TINY_GRAPHS_GO = 3 };

struct restore {
    struct persistence *persistence;
    struct version *version; /* Held. */
    TAILQ_HEAD(, restore_waiter) waiters;
    bool discards, keeps_file;

    struct task task;
    struct hook retry;
    struct budget *host_memory;
    unsigned failures;    /* For lack of memory. A retry gives up speed to need less. */
    uint64_t least_bytes; /* A lower bound on the memory that it needs. */
    struct entry entry;
    struct control control;
    struct reading reading;
    struct snapshot graph;
    bool failed;
    struct error err;
};

static void read_graph_back(void *context)
{
    struct restore *restore = context;
    struct host_work work = {restore->host_memory, &restore->control, &restore->err};
    restore->reading.may_hurry = !restore->failures;
    restore->failed = !store_read(restore->persistence->store, &restore->entry, &restore->reading,
                                  &restore->graph, work);
}

static void take_outcome(struct restore *restore)
{
    struct stored *stored = restore->version->stored;
    if (!restore->failed) {
        catalog_restore(restore->version, restore->graph.image, restore->graph.annotations,
                        entry_batches(&restore->entry) > 0);
        restore->persistence->counts.restores++;
        if (stored) {
            stored->damage = (struct error){0};
            stored->footprint = restore->reading.footprint;
            compaction_start_if_due(restore->persistence, restore->version);
        }
    } else if (restore->err.kind == ERR_STORAGE && stored) {
        stored_note_damage(stored, &restore->err);
    } else {
        limit_explain_host_memory(&restore->err, "bringing the graph back from the disk");
    }
}

/* Nothing is evicted for a graph that can never fit. */
static bool could_fit(const struct restore *restore)
{
    return restore->least_bytes <= restore->persistence->host_memory->limit;
}

static bool evict_one(struct restore *restore)
{
    uint64_t left = budget_left(restore->host_memory);
    uint64_t lacking = restore->least_bytes > left
                           ? restore->least_bytes - left
                           : restore->failures >= FAILURES_BEFORE_TINY_GRAPHS_GO;
    return could_fit(restore) &&
           eviction_evict_one(restore->persistence, (struct shortage){restore->version, lacking});
}

/* After running out of memory. The retries are, in order: the slower read that needs less; evicting
 * other graphs; and counting in the daemon's whole budget in place of the owner's part of it. */
static bool prepare_another_try(struct restore *restore)
{
    struct budget *whole = restore->persistence->host_memory;
    if (!restore->failures++)
        return could_fit(restore);
    if (restore->host_memory == whole)
        return false;
    uint64_t tried =
        budget_left(restore->host_memory) + restore->err.needed - restore->err.available;
    restore->least_bytes = larger(tried, restore->least_bytes);
    if (evict_one(restore))
        return true;
    restore->host_memory = whole;
    return could_fit(restore) && eviction_is_vacant(restore->persistence, 0);
}

static void start_reading(void *context);
static void make_room_and_read(void *context);

static void on_read(void *context)
{
    struct restore *restore = context;
    if (restore->failed && control_stopped(&restore->control) && !TAILQ_EMPTY(&restore->waiters)) {
        restore->control = (struct control){0}; /* New waiters came after it was cancelled. */
        start_reading(restore);
        return;
    }
    if (restore->failed && restore->err.kind == ERR_OUT_OF_MEMORY &&
        !control_stopped(&restore->control) && prepare_another_try(restore)) {
        /* A compaction holds memory, and keeps its graph from being evicted. */
        compaction_await(restore->persistence, &restore->retry, make_room_and_read, restore);
        return;
    }
    restore->version->restore = NULL;
    take_outcome(restore);
    if (restore->discards)
        garbage_collect_graph(restore->persistence, &restore->entry, restore->keeps_file);
    for (struct restore_waiter *waiter; (waiter = TAILQ_FIRST(&restore->waiters));) {
        restore_leave(waiter, false);
        waiter->on_end(waiter->context, restore->failed ? &restore->err : NULL);
    }
    catalog_release(restore->version);
    free(restore);
}

static void start_reading(void *context)
{
    struct restore *restore = context;
    struct persistence *persistence = restore->persistence;
    bool is_small =
        entry_bytes(&restore->entry) + version_image_bytes(restore->version) <= SMALL_BYTES &&
        entry_batches(&restore->entry) <= SMALL_BATCHES;
    restore->task = (struct task){read_graph_back, on_read, .context = restore};
    io_thread_submit(is_small ? &persistence->small_reader : &persistence->reader, &restore->task);
}

/* A guess at the restored size. Memory holds what the files do, and also a key for each weight and
 * an array that orders the ids. */
static uint64_t likely_bytes(const struct entry *entry)
{
    return entry_bytes(entry) + entry->is.weighted * entry->is.edges * sizeof(uint64_t) +
           entry->is.vertices * sizeof(uint32_t);
}

/* The margin grows with each failure, so that few retries are needed. */
static bool is_short_of(const struct restore *restore, uint64_t bytes)
{
    uint64_t least = restore->least_bytes + restore->least_bytes / 4 * restore->failures;
    return larger(least, bytes) > budget_left(restore->host_memory);
}

static void evict_others_and_read(void *context)
{
    struct restore *restore = context;
    if (!control_stopped(&restore->control) &&
        is_short_of(restore, likely_bytes(&restore->entry)) && evict_one(restore))
        cleanup_add(restore->persistence->catalog->cleanup, NULL, evict_others_and_read, restore);
    else
        start_reading(restore);
}

/* Indexes are cheaper to rebuild than graphs are to restore, so they are freed first, and on a more
 * generous guess. Some hold engine memory, so they go through the cleanup queue, which admission
 * waits for. */
static void make_room_and_read(void *context)
{
    struct restore *restore = context;
    struct catalog *catalog = restore->persistence->catalog;
    if (!restore->failures && !is_short_of(restore, 2 * entry_bytes(&restore->entry))) {
        start_reading(restore);
        return;
    }
    for (struct version *idle; (idle = catalog_with_idle_host_indexes(catalog, NULL));)
        catalog_free_indexes(idle);
    cleanup_add(catalog->cleanup, NULL, evict_others_and_read, restore);
}

bool restore_join(struct persistence *persistence, struct version *version,
                  struct restore_waiter *waiter, struct error *err)
{
    struct restore *restore = version->restore;
    if (!restore) {
        if (!(restore = version->restore = malloc(sizeof *restore)))
            return error_no_host_memory(err);
        const struct stored *stored = version->stored;
        *restore = (struct restore){persistence, catalog_hold(version),
                                    .host_memory = &version->ownership.owner->host_memory,
                                    .least_bytes = stored->entry.is.snapshot.bytes,
                                    .entry = stored->entry};
        TAILQ_INIT(&restore->waiters);
        make_room_and_read(restore);
    }
    waiter->restore = restore;
    TAILQ_INSERT_TAIL(&restore->waiters, waiter, link);
    return true;
}

void restore_leave(struct restore_waiter *waiter, bool cancels)
{
    struct restore *restore = waiter->restore;
    if (!restore)
        return;
    waiter->restore = NULL;
    TAILQ_REMOVE(&restore->waiters, waiter, link);
    if (cancels && TAILQ_EMPTY(&restore->waiters))
        restore_cancel(restore);
}

void restore_cancel(struct restore *restore)
{
    control_stop(&restore->control, ERR_CANCELLED);
}

void restore_discard_afterwards(struct restore *restore, bool keeps_file)
{
    restore->discards = true;
    restore->keeps_file = keeps_file;
}
