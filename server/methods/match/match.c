#include "server/access/quota.h"
#include "server/jobs/graph_wait.h"
#include "server/jobs/pipeline.h"
#include "server/methods/handlers.h"
#include "server/methods/match/explain.h"
#include "server/methods/match/listing.h"
#include "server/methods/match/question.h"

#include <string.h>

/* Bounds on the memory that a search may take only to go faster. */
enum { SHARES_OF_CEILING = 8, SHARES_OF_ROOM = 4, MAX_SPARE_BYTES = 1 << 30 };

/* Fine enough to show a hopeless search moving, and exact in a double. */
static const uint64_t PROGRESS_UNITS = 1000000000000000;

struct matching {
    bool lists, explains;
    struct question question;
    struct match_plan plan;
    json_t *described_pattern;

    struct match_query query;
    struct match_run *run;
    struct count subgraphs;
    struct listing listing; /* If job->writes. */
};

static bool begin(struct job *job)
{
    struct matching *matching = job->state;
    matching->lists = listing_is_wanted(job);
    matching->explains = param_flag(job->request->params, "explain") && !job->only_estimate;
    job->writes = matching->lists && !matching->explains && !job->only_estimate;
    if (!sink_check(job))
        return false;
    job->version = job_acquire_graph(job, job->graph);
    return job->version && question_begin(job);
}

static bool read_pattern(struct job *job)
{
    return question_read(&((struct matching *)job->state)->question, job);
}

static bool choose_plan(struct job *job, struct matching *matching)
{
    const struct version *version = job->version;
    const char *strategy = param_string(job->request->params, "strategy");
    struct plan_request request = {
        .pattern = &matching->question.pattern.shape,
        .listing = matching->lists,
        .search_only = strategy && strcmp(strategy, "search") == 0,
        .vertices = version->vertices,
        .edges = version->edges,
        .directed = version->directed,
        .labels = matching->question.labels,
    };
    matching->query = (struct match_query){.plan = &matching->plan,
                                           .labels = matching->question.labels,
                                           .wanted_rows = listing_wanted_rows(job)};
    return plan_match(&matching->plan, &request, &job->control, &job->err);
}

/* For whoever draws the rows. Not in a kept result, of which only the rows are counted. */
static bool describe_pattern(struct job *job, struct matching *matching)
{
    if (matching->listing.has_output || param_flag(job->request->params, "async"))
        return true;
    matching->described_pattern = explain_pattern(&matching->question.pattern);
    return matching->described_pattern || error_no_host_memory(&job->err);
}

/* A large pattern has a large plan, so it goes where rows do: those are counted, even if kept. */
static bool explain(struct job *job, const struct matching *matching)
{
    static const char member[] = ",\"plan\":";
    job->rows = text_new(job->host_memory);
    return (job->rows && text_append(job->rows, member, strlen(member)) &&
            reply_append_json(job->rows, explain_plan(&matching->plan, &matching->question.pattern,
                                                      job->version->annotations.ids))) ||
           error_no_host_memory(&job->err);
}

static bool plan(struct job *job, struct stream *stream)
{
    struct matching *matching = job->state;
    const struct named_pattern *pattern = &matching->question.pattern;
    control_report(&job->control, "planning", 0, 0);
    if (!question_resolve(&matching->question, job, stream) ||
        (job->writes &&
         !(listing_prepare(&matching->listing, job, pattern) && describe_pattern(job, matching))))
        return false;
    job->skips_engine = matching->question.warnings || matching->explains;
    if (matching->question.warnings)
        return true;
    return choose_plan(job, matching) && (!matching->explains || explain(job, matching));
}

/* Halves `spare` until the job fits in `room` or it is 0, and returns what the job then takes. */
static uint64_t fit_within(struct job *job, uint64_t spare, uint64_t room)
{
    struct engine *engine = job->engine;
    struct match_query *query = &((struct matching *)job->state)->query;
    for (query->spare_bytes = spare;; query->spare_bytes /= 2) {
        uint64_t needed = engine->ops->match_bytes(engine, job->version->csr.graph, query);
        if (needed <= room || !query->spare_bytes)
            return needed;
    }
}

static uint64_t smaller(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

/* A search can be endless. So a job would rather go slower than wait for another, and leaves most
 * of what is left to those that come later. If it must wait in any case, it waits for its full
 * share. No graph is moved to make it faster. Admission's last call settles the query. */
static uint64_t bytes(struct job *job)
{
    const struct admission *admission = &job->pipeline->admission;
    uint64_t ceiling = smaller(admission_beside_graphs(admission), quota_memory_left(job->account));
    uint64_t room = job->only_estimate ? ceiling : smaller(admission_room(admission, job), ceiling);
    uint64_t share = smaller(ceiling / SHARES_OF_CEILING, MAX_SPARE_BYTES);
    uint64_t needed = fit_within(job, smaller(share, room / SHARES_OF_ROOM), room);
    return needed <= room || room == ceiling ? needed : fit_within(job, share, ceiling);
}

static bool take_count(struct matching *matching, struct error *err)
{
    const struct formula *formula = matching->plan.formula;
    matching->subgraphs = matching->run->subgraphs;
    return !formula || formula_evaluate(formula, matching->run->sums, &matching->subgraphs) ||
           error_set(
               err, ERR_DEVICE_FAULT,
               "the engine's sums for the formula '%s' are those of no graph; use strategy=search",
               formula_name(formula));
}

static enum step match_some(struct job *job, struct matching *matching, struct stream *stream)
{
    const struct engine_ops *ops = stream->engine->ops;
    struct listing *listing = matching->lists ? &matching->listing : NULL;
    if (job->failed || !control_check(&job->control, &job->err))
        return STEP_FAILED;
    if (listing && listing_needs_flush(listing))
        return STEP_FLUSH;
    if (!matching->run)
        matching->run =
            ops->match_prepare(stream, job->version->csr.graph, &matching->query, &job->err);
    else if (!ops->match_run(stream, matching->run, listing ? &listing->batch : NULL, &job->err))
        return STEP_FAILED;
    const struct match_run *run = matching->run;
    if (!run)
        return STEP_FAILED;

    control_report(&job->control, matching->plan.formula ? "counting" : "searching",
                   (uint64_t)(run->progress * (double)PROGRESS_UNITS), PROGRESS_UNITS);
    if (listing)
        return run->finished || listing_has_enough(listing) ? STEP_DONE : STEP_MORE;
    if (!run->finished)
        return STEP_MORE;
    return take_count(matching, &job->err) ? STEP_DONE : STEP_FAILED;
}

static enum step step(struct job *job, struct stream *stream)
{
    struct matching *matching = job->state;
    enum step outcome = match_some(job, matching, stream);
    if ((outcome == STEP_DONE || outcome == STEP_FAILED) && matching->run) {
        stream->engine->ops->match_free(stream, matching->run);
        matching->run = NULL;
    }
    return outcome;
}

static bool flush_rows(struct job *job)
{
    return listing_flush(&((struct matching *)job->state)->listing, job);
}

static bool write_last_rows(struct job *job)
{
    struct matching *matching = job->state;
    bool ok = listing_finish(&matching->listing, job);
    matching->subgraphs = count_of(matching->listing.written);
    return ok;
}

static json_t *totals(const struct matching *matching)
{
    if (matching->explains || matching->listing.is_cut_short)
        return json_object();
    struct count embeddings = plan_embeddings(&matching->plan, &matching->subgraphs);
    return json_pack("{so so}", "subgraphs", reply_wide_count(&matching->subgraphs), "embeddings",
                     reply_wide_count(&embeddings));
}

/* The state is released on another thread, so the result shares no value with it. */
static json_t *finish(struct job *job)
{
    const struct matching *matching = job->state;
    const struct question *question = &matching->question;
    const struct listing *listing = &matching->listing;
    const char *strategy = question->warnings       ? "none"
                           : matching->plan.formula ? "formula"
                                                    : "search";
    json_t *result = totals(matching);
    json_t *rest =
        json_pack("{sb ss so* so* so* so*}", "induced", question->pattern.shape.induced, "strategy",
                  strategy, "complete", job->writes ? json_boolean(!listing->is_cut_short) : NULL,
                  "rows_written", listing->has_output ? reply_count(listing->written) : NULL,
                  "pattern", json_deep_copy(matching->described_pattern), "warnings",
                  json_deep_copy(question->warnings));
    if (json_object_update_new(result, rest) == 0)
        return result;
    json_decref(result);
    return NULL;
}

static void release(void *state)
{
    struct matching *matching = state;
    listing_free(&matching->listing);
    json_decref(matching->described_pattern);
    question_free(&matching->question);
}

const struct job_type match_job = {
    .state_bytes = sizeof(struct matching),
    .begin = begin,
    .read = read_pattern,
    .plan = plan,
    .bytes = bytes,
    .step = step,
    .flush = flush_rows,
    .write = write_last_rows,
    .finish = finish,
    .release = release,
};
