#include "server/keeper/recall.h"

#include "server/keeper/fold.h"
#include "server/keeper/leftovers.h"

#include <stdlib.h>

struct recall {
    struct keeper *keeper;
    struct version *version; /* Held. */
    TAILQ_HEAD(, recall_waiter) waiters;
    bool discards, keeps_file;

    struct errand errand;
    struct entry entry;
    struct control control;
    struct snapshot graph;
    bool failed;
    struct error err;
};

static void read_graph_back(void *context)
{
    struct recall *recall = context;
    struct batch_work work = {recall->keeper->host_memory, &recall->control, &recall->err};
    recall->failed = !store_read(recall->keeper->store, &recall->entry, &recall->graph, work);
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
            fold_if_due(recall->keeper, stored);
        }
    } else if (recall->err.kind == ERR_STORAGE && stored) {
        keeper_note_damage(stored, &recall->err);
    } else {
        limit_explain_host_memory(&recall->err, "bringing the graph back from the disk");
    }
}

static void on_read(void *context)
{
    struct recall *recall = context;
    if (recall->failed && control_stopped(&recall->control) && !TAILQ_EMPTY(&recall->waiters)) {
        recall->control = (struct control){0}; /* These came after it was called off. */
        errands_send(&recall->keeper->recaller, &recall->errand);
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
    errands_send(&recall->keeper->recaller, &recall->errand);
}

/* With the tables for its ids and weights, a graph may take twice what its files do. Forms go by
 * chores, since admission waits only for those, and some of them may hold the engine's memory. */
static void make_room_and_read(struct recall *recall)
{
    struct catalog *catalog = recall->keeper->catalog;
    const struct budget *host = recall->keeper->host_memory;
    bool is_short = 2 * entry_bytes(&recall->entry) > host->limit - budget_used(host);
    for (struct version *idle; is_short && (idle = catalog_with_idle_host_forms(catalog, NULL));)
        catalog_free_forms(catalog, idle);
    if (is_short)
        chores_add(catalog->chores, NULL, start_reading, recall);
    else
        start_reading(recall);
}

bool recall_join(struct keeper *keeper, struct version *version, struct recall_waiter *waiter,
                 struct error *err)
{
    struct recall *recall = version->recall;
    if (!recall) {
        if (!(recall = version->recall = malloc(sizeof *recall)))
            return error_no_host_memory(err);
        *recall = (struct recall){keeper, catalog_hold(version),
                                  .errand = {read_graph_back, on_read, .context = recall},
                                  .entry = version->stored->entry};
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
