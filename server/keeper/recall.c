#include "server/keeper/recall.h"

#include "server/keeper/fold.h"
#include "server/keeper/leftovers.h"
#include "server/keeper/room.h"

#include <stdlib.h>

/* Such a graph is read in some milliseconds. */
enum { SMALL_BYTES = 2 << 20, SMALL_BATCHES = 256 };
/* So that a graph is not read again for each tiny one that has to go. */
enum { FAILURES_BEFORE_TINY_GRAPHS_GO = 3 };

struct recall {
    struct keeper *keeper;
    struct version *version; /* Held. */
    TAILQ_HEAD(, recall_waiter) waiters;
    bool discards, keeps_file;

    struct errand errand;
    struct commit commit;
    struct budget *host_memory;
    unsigned failures;    /* For lack of memory. After the first it takes the least that it can. */
    uint64_t least_bytes; /* It is known to need so much. */
    struct entry entry;
    struct control control;
    struct reading reading;
    struct snapshot graph;
    bool failed;
    struct error err;
};

static void read_graph_back(void *context)
{
    struct recall *recall = context;
    struct batch_work work = {recall->host_memory, &recall->control, &recall->err};
    recall->reading.may_hurry = !recall->failures;
    recall->failed =
        !store_read(recall->keeper->store, &recall->entry, &recall->reading, &recall->graph, work);
}

static void take_outcome(struct recall *recall)
{
    struct stored *stored = recall->version->stored;
    if (!recall->failed) {
        catalog_recall(recall->keeper->catalog, recall->version, recall->graph.image,
                       recall->graph.annotations, entry_batches(&recall->entry) > 0);
        recall->keeper->counts.recalls++;
        if (stored) {
            stored->damage = (struct error){0};
            stored->footprint = recall->reading.footprint;
            fold_if_due(recall->keeper, recall->version);
        }
    } else if (recall->err.kind == ERR_STORAGE && stored) {
        keeper_note_damage(stored, &recall->err);
    } else {
        limit_explain_host_memory(&recall->err, "bringing the graph back from the disk");
    }
}

/* No other graph is to make way for one that never fits. */
static bool could_fit(const struct recall *recall)
{
    return recall->least_bytes <= recall->keeper->host_memory->limit;
}

static bool put_one_away(struct recall *recall)
{
    uint64_t left = budget_left(recall->host_memory);
    uint64_t lacking = recall->least_bytes > left
                           ? recall->least_bytes - left
                           : recall->failures >= FAILURES_BEFORE_TINY_GRAPHS_GO;
    return could_fit(recall) &&
           room_put_one_away(recall->keeper, (struct shortage){recall->version, lacking});
}

static bool prepare_another_try(struct recall *recall)
{
    struct budget *whole = recall->keeper->host_memory;
    if (!recall->failures++)
        return could_fit(recall);
    if (recall->host_memory == whole)
        return false;
    uint64_t tried = budget_left(recall->host_memory) + recall->err.needed - recall->err.available;
    recall->least_bytes = tried > recall->least_bytes ? tried : recall->least_bytes;
    if (put_one_away(recall))
        return true;
    recall->host_memory = whole;
    return could_fit(recall) && room_is_vacant(recall->keeper, 0);
}

static void start_reading(void *context);
static void try_again(struct recall *recall);

static void on_read(void *context)
{
    struct recall *recall = context;
    if (recall->failed && control_stopped(&recall->control) && !TAILQ_EMPTY(&recall->waiters)) {
        recall->control = (struct control){0}; /* These came after it was called off. */
        start_reading(recall);
        return;
    }
    if (recall->failed && recall->err.kind == ERR_OUT_OF_MEMORY &&
        !control_stopped(&recall->control) && prepare_another_try(recall)) {
        try_again(recall);
        return;
    }
    recall->version->recall = NULL;
    take_outcome(recall);
    if (recall->discards)
        leftovers_of_graph(recall->keeper, &recall->entry, recall->keeps_file);
    for (struct recall_waiter *waiter; (waiter = TAILQ_FIRST(&recall->waiters));) {
        recall_leave(waiter, false);
        waiter->on_end(waiter->context, recall->failed ? &recall->err : NULL);
    }
    catalog_release(recall->keeper->catalog, recall->version);
    free(recall);
}

static void start_reading(void *context)
{
    struct recall *recall = context;
    struct keeper *keeper = recall->keeper;
    bool is_small =
        entry_bytes(&recall->entry) + version_image_bytes(recall->version) <= SMALL_BYTES &&
        entry_batches(&recall->entry) <= SMALL_BATCHES;
    recall->errand = (struct errand){read_graph_back, on_read, .context = recall};
    errands_send(is_small ? &keeper->small_recaller : &keeper->recaller, &recall->errand);
}

/* Only reading the files tells how much it takes. They lack a key for each weight, and half of the
 * order of the ids. */
static uint64_t likely_bytes(const struct entry *entry)
{
    return entry_bytes(entry) + entry->is.weighted * entry->is.edges * sizeof(uint64_t) +
           entry->is.vertices * sizeof(uint32_t);
}

/* The margin grows with each failure, so that there are few. */
static bool is_short_of(const struct recall *recall, uint64_t bytes)
{
    uint64_t least = recall->least_bytes + recall->least_bytes / 4 * recall->failures;
    return (least > bytes ? least : bytes) > budget_left(recall->host_memory);
}

static void put_others_away_and_read(void *context)
{
    struct recall *recall = context;
    if (!control_stopped(&recall->control) && is_short_of(recall, likely_bytes(&recall->entry)) &&
        put_one_away(recall))
        chores_add(recall->keeper->catalog->chores, NULL, put_others_away_and_read, recall);
    else
        start_reading(recall);
}

/* Indexes cost less to get back than graphs, so they go first, and on a more generous guess. They
 * go by chores, since admission waits only for those, and some of them may hold the engine's
 * memory.
 */
static void make_room_and_read(struct recall *recall)
{
    struct catalog *catalog = recall->keeper->catalog;
    if (!recall->failures && !is_short_of(recall, 2 * entry_bytes(&recall->entry))) {
        start_reading(recall);
        return;
    }
    for (struct version *idle; (idle = catalog_with_idle_host_indexes(catalog, NULL));)
        catalog_free_indexes(catalog, idle);
    chores_add(catalog->chores, NULL, put_others_away_and_read, recall);
}

static void do_nothing(void *context)
{
    (void)context;
}

static bool propose_nothing(void *context, struct plan *plan)
{
    (void)context, (void)plan;
    return false;
}

static void on_folds_committed(void *recall, const struct plan *plan)
{
    (void)plan;
    make_room_and_read(recall);
}

static void on_folds_written(void *context)
{
    struct recall *recall = context;
    recall->commit = (struct commit){recall->entry.name, .prepare = propose_nothing,
                                     .done = on_folds_committed, .context = recall};
    commits_enter(recall->keeper, &recall->commit);
}

/* A compaction holds memory, and keeps its graph from the disk. To wait for those that are under
 * way, this follows them through their two queues. */
static void try_again(struct recall *recall)
{
    recall->errand = (struct errand){do_nothing, on_folds_written, .context = recall};
    errands_send(&recall->keeper->background, &recall->errand);
}

bool recall_join(struct keeper *keeper, struct version *version, struct recall_waiter *waiter,
                 struct error *err)
{
    struct recall *recall = version->recall;
    if (!recall) {
        if (!(recall = version->recall = malloc(sizeof *recall)))
            return error_no_host_memory(err);
        const struct stored *stored = version->stored;
        *recall =
            (struct recall){keeper, catalog_hold(version), .host_memory = stored->host_memory,
                            .least_bytes = stored->entry.is.snapshot.bytes, .entry = stored->entry};
        TAILQ_INIT(&recall->waiters);
        make_room_and_read(recall);
    }
    waiter->recall = recall;
    TAILQ_INSERT_TAIL(&recall->waiters, waiter, link);
    return true;
}

void recall_leave(struct recall_waiter *waiter, bool calls_off)
{
    struct recall *recall = waiter->recall;
    if (!recall)
        return;
    waiter->recall = NULL;
    TAILQ_REMOVE(&recall->waiters, waiter, link);
    if (calls_off && TAILQ_EMPTY(&recall->waiters))
        recall_call_off(recall);
}

void recall_call_off(struct recall *recall)
{
    control_stop(&recall->control, ERR_CANCELLED);
}

void recall_discard_afterwards(struct recall *recall, bool keeps_file)
{
    recall->discards = true;
    recall->keeps_file = keeps_file;
}
