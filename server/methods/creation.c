#include "server/methods/creation.h"

#include "server/access/quota.h"
#include "server/access/rights.h"
#include "server/jobs/report.h"

static bool check_name(struct job *job)
{
    return rights_check_name(job->request->caller, job->graph,
                             param_flag(job->request->params, "replace"), &job->err);
}

static bool choose_persistence(struct job *job)
{
    const json_t *params = job->request->params;
    bool can_store = job->persistence->store != NULL;
    bool persists = param_value(params, "persist") ? param_flag(params, "persist") : can_store;
    job->stores = persists && !job->only_estimate;
    return can_store || !persists ||
           error_set(&job->err, ERR_INVALID_PARAMS,
                     "'persist' is true, but the daemon has no state directory; start it with "
                     "--state-dir, or leave 'persist' out");
}

bool creation_begin(struct job *job)
{
    struct creation *creation = job->state;
    creation->engine = job->engine;
    return choose_persistence(job) && (job->only_estimate || check_name(job)) &&
           (!job->stores || quota_check_disk(job->catalog, job->account, job->graph, 1, &job->err));
}

static struct host_work work_of(struct job *job)
{
    return (struct host_work){job->host_memory, &job->control, &job->err};
}

static bool copy_to_host(struct job *job, struct creation *creation, struct stream *stream)
{
    creation->image =
        stream->engine->ops->to_image(stream, creation->graph, job->host_memory, &job->err);
    if (!creation->image)
        limit_explain_host_memory(&job->err, "storing this graph, which persist=false avoids,");
    return creation->image &&
           snapshot_measure(&(struct snapshot){creation->image, creation->annotations},
                            &job->snapshot_bytes, work_of(job));
}

enum step creation_end_step(struct job *job, struct stream *stream)
{
    struct creation *creation = job->state;
    if (!creation->graph || !job->stores)
        return creation->graph ? STEP_DONE : STEP_FAILED;
    double started = now_ms(), transfer_ms = job->control.transfer_ms;
    bool ok = copy_to_host(job, creation, stream);
    /* The worker counts the whole step as the engine's. */
    double spent = now_ms() - started;
    job->store_ms += spent;
    job->engine_ms -= spent;
    job->control.transfer_ms = transfer_ms;
    return ok ? STEP_DONE : STEP_FAILED;
}

bool creation_store(struct job *job)
{
    struct creation *creation = job->state;
    struct store *store = job->persistence->store;
    creation->file.bytes = job->snapshot_bytes;
    if (store_write(store, &(struct snapshot){creation->image, creation->annotations},
                    &creation->file, work_of(job)))
        creation->store = store;
    graph_image_free(creation->image);
    creation->image = NULL;
    return creation->store != NULL;
}

bool creation_propose(struct job *job, struct plan *plan)
{
    struct creation *creation = job->state;
    struct ownership ownership = {.owner = job->account,
                                  .is_shared = param_flag(job->request->params, "shared")};
    plan->old = catalog_find(job->catalog, job->graph, &(struct error){0});
    if (!check_name(job) || !quota_check_graph(job->account, plan->old, creation->graph, &job->err))
        return false;
    plan->next = catalog_draft(job->catalog, job->graph, ownership, creation->graph,
                               creation->annotations, &job->err);
    plan->snapshot = creation->file;
    return plan->next != NULL;
}

json_t *creation_finish(struct job *job)
{
    struct creation *creation = job->state;
    const struct graph *graph = creation->graph;
    creation_hand_over(creation);
    json_t *result = version_describe(job->version);
    json_object_set_new(result, "loops_dropped", reply_count(graph->loops_dropped));
    json_object_set_new(result, "repeats_merged", reply_count(graph->repeats_merged));
    report_kept_file(result, job->kept_snapshot);
    return result;
}

void creation_hand_over(struct creation *creation)
{
    *creation = (struct creation){0};
}

void creation_release(void *state)
{
    struct creation *creation = state;
    if (creation->graph)
        creation->engine->ops->graph_free(creation->engine, creation->graph);
    annotations_free(&creation->annotations);
    graph_image_free(creation->image);
    if (creation->store)
        store_remove(creation->store, creation->file.number);
}
