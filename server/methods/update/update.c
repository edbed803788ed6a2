/* The next version is made beside the present one, and takes its name in the job's last act. So
 * whatever fails before that has changed nothing. */
#include "runtime/arithmetic.h"
#include "runtime/counted.h"
#include "server/access/quota.h"
#include "server/access/rights.h"
#include "server/methods/creation.h"
#include "server/methods/handlers.h"
#include "server/methods/update/changes.h"
#include "server/methods/update/recount.h"
#include "server/persistence/compaction.h"

#include <inttypes.h>

struct updating {
    struct changes changes;
    struct update_job update;
    struct creation next;
    struct record_key log_key; /* Zeroed if the graph is not stored. */
    struct record record;
    json_t *result;

    bool knows_triangles; /* Of job->version. */
    uint64_t triangles;
    struct recount recount;
    bool has_recounted;
};

static bool check_version(struct job *job, const struct version *version)
{
    uint64_t expected =
        (uint64_t)param_integer(job->request->params, "if_version", (int64_t)version->number);
    if (expected != version->number)
        return error_set(&job->err, ERR_CONFLICT,
                         "the graph %s is at version %" PRIu64 ", not %" PRIu64
                         "; look at it again, and retry with that 'if_version'",
                         quote_string(job->graph).text, version->number, expected);
    return changes_check_weights(job, version);
}

/* A batch on top of what cannot be read back would not survive a restart. */
static bool check_storable(struct job *job, const struct version *version, uint64_t bytes)
{
    struct stored *stored = version->stored;
    if (!stored || job->only_estimate)
        return true;
    if (stored->damage.kind != ERR_NONE)
        job->err = stored->damage;
    else if (quota_check_disk(job->catalog, version->ownership.owner, NULL, bytes, &job->err))
        return true;
    compaction_start(job->persistence, version); /* That may clear the way for another try. */
    return false;
}

static bool begin(struct job *job)
{
    struct updating *updating = job->state;
    updating->next.engine = job->engine;
    updating->update.counts_triangles = param_flag(job->request->params, "triangles");
    job->reads = job->resolves = true;
    const struct version *version =
        rights_find_graph(job->request->caller, RIGHT_CHANGE, job->graph, &job->err);
    return version && check_version(job, version) && check_storable(job, version, 1) &&
           changes_begin(&updating->changes, job, version);
}

static bool read_batch(struct job *job)
{
    return changes_read(&((struct updating *)job->state)->changes, job);
}

static bool take_turn(struct job *job)
{
    struct updating *updating = job->state;
    if (!(job->version =
              rights_acquire_graph(job->request->caller, RIGHT_CHANGE, job->graph, &job->err)))
        return false;
    updating->knows_triangles = job->version->knows_triangles;
    updating->triangles = job->version->triangles;
    const struct stored *stored = job->version->stored;
    if (stored && !job->only_estimate)
        updating->log_key = (struct record_key){stored->entry.is.graph, job->version->number + 1};
    return check_version(job, job->version);
}

static bool encode(struct job *job, struct updating *updating)
{
    double started = now_ms();
    bool ok = record_encode(&updating->record, updating->log_key, &updating->changes.inputs.batch,
                            job->version->vertices, &updating->next.annotations,
                            (struct host_work){job->host_memory, &job->control, &job->err});
    /* The whole of resolve() is counted as reading. */
    double spent = now_ms() - started;
    job->store_ms += spent;
    job->read_ms -= spent;
    return ok;
}

static bool resolve(struct job *job)
{
    struct updating *updating = job->state;
    struct host_work work = {job->host_memory, &job->control, &job->err};
    if (!batch_look_up_bare_ids(&updating->changes.inputs, job->version->annotations.ids, work))
        return false;
    struct batch *batch = batch_of_inputs(&updating->changes.inputs);
    struct annotations *next = &updating->next.annotations;
    if (!batch_resolve(batch, &job->version->annotations, job->version->directed, next, work))
        return false;
    updating->update.deletes = batch->deletes.edges;
    updating->update.inserts = batch->inserts.edges;
    updating->update.vertices = ids_count(next->ids);
    return !updating->log_key.graph || encode(job, updating);
}

static bool must_recount(const struct updating *updating)
{
    return updating->update.counts_triangles && !updating->knows_triangles;
}

/* A recount is admitted by itself, so that its indexes can make way for the update. */
static struct update_cost cost(struct job *job)
{
    const struct updating *updating = job->state;
    struct engine *engine = job->engine;
    /* An out-of-core graph could be counted, but only for the update then to be refused. */
    bool counts = must_recount(updating) && !version_is_out_of_core(job->version);
    uint64_t counting = counts ? recount_bytes(job) : 0;
    if (counts && !job->only_estimate)
        return (struct update_cost){counting, counting};
    struct update_cost known =
        engine->ops->update_bytes(engine, job->version->csr.graph, &updating->update);
    uint64_t least = larger(larger(known.least, updating->update.needed_bytes), counting);
    return (struct update_cost){least, larger(least, known.most)};
}

static uint64_t bytes(struct job *job)
{
    return cost(job).least;
}

static uint64_t most_bytes(struct job *job)
{
    return cost(job).most;
}

static enum step step(struct job *job, struct stream *stream)
{
    struct updating *updating = job->state;
    if (must_recount(updating)) {
        enum step outcome = recount_step(&updating->recount, job, stream, &updating->triangles);
        if (outcome != STEP_DONE)
            return outcome;
        updating->knows_triangles = updating->has_recounted = true;
        return STEP_READMIT;
    }
    if (!control_check(&job->control, &job->err))
        return STEP_FAILED;
    struct update_job *update = &updating->update;
    update->allowed_bytes = job->promised_bytes;
    update->needed_bytes = 0;
    control_report(&job->control, "updating", 0, 0);
    updating->next.graph =
        stream->engine->ops->update(stream, job->version->csr.graph, update, &job->err);
    if (updating->next.graph)
        return STEP_DONE;
    return update->needed_bytes ? STEP_READMIT : STEP_FAILED;
}

/* Other updates wait their turn, but a drop or a load does not. */
static bool check_still_named(struct job *job)
{
    if (!rights_find_graph(job->request->caller, RIGHT_CHANGE, job->graph, &job->err))
        return false;
    return job->version->is_named ||
           error_set(&job->err, ERR_CONFLICT,
                     "the graph %s was replaced during the update, which changed nothing; send it "
                     "again if it is meant for the new graph",
                     quote_string(job->graph).text);
}

static uint64_t new_total(const struct updating *updating)
{
    const struct update_job *update = &updating->update;
    return updating->triangles - update->triangles_lost + update->triangles_gained;
}

static json_t *describe(const struct job *job, const struct updating *updating)
{
    const struct update_job *update = &updating->update;
    const struct graph *graph = updating->next.graph;
    bool counts = update->counts_triangles;
    return json_pack("{ss so so so so so so* so* so*}", "graph", job->graph, "version",
                     reply_count(job->version->number + 1), "inserted",
                     reply_count(update->inserted), "deleted", reply_count(update->deleted),
                     "vertices", reply_count(graph->vertices), "edges", reply_count(graph->edges),
                     "triangles", counts ? reply_count(new_total(updating)) : NULL, "recounted",
                     counts ? json_boolean(updating->has_recounted) : NULL, "read",
                     changes_describe(&updating->changes, job));
}

/* The reply is made first, so that no failure can follow the change. */
static bool propose(struct job *job, struct plan *plan)
{
    struct updating *updating = job->state;
    struct creation *next = &updating->next;
    struct ownership ownership = job->version->ownership;
    if (!check_still_named(job) ||
        !quota_check_graph(ownership.owner, job->version, next->graph, &job->err) ||
        !check_storable(job, job->version, updating->record.length))
        return false;
    if (!(updating->result = describe(job, updating)))
        return error_no_host_memory(&job->err);
    plan->old = job->version;
    plan->record = updating->record;
    plan->next = catalog_draft(job->catalog, job->graph, ownership, next->graph, next->annotations,
                               &job->err);
    if (!plan->next)
        return false;
    plan->next->lost_edge_labels = job->version->lost_edge_labels;
    plan->next->knows_triangles = updating->update.counts_triangles;
    plan->next->triangles = new_total(updating);
    return true;
}

static json_t *finish(struct job *job)
{
    struct updating *updating = job->state;
    json_t *result = updating->result;
    updating->result = NULL;
    creation_hand_over(&updating->next);
    return result;
}

static void release(void *state)
{
    struct updating *updating = state;
    creation_release(&updating->next);
    changes_free(&updating->changes);
    counted_free(updating->record.bytes);
    json_decref(updating->result);
}

const struct job_type update_graph_job = {
    .state_bytes = sizeof(struct updating),
    .begin = begin,
    .read = read_batch,
    .take_turn = take_turn,
    .resolve = resolve,
    .bytes = bytes,
    .most_bytes = most_bytes,
    .step = step,
    .propose = propose,
    .finish = finish,
    .release = release,
};
