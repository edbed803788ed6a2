#include "server/methods/compute.h"

#include "runtime/arithmetic.h"
#include "runtime/counted.h"
#include "server/access/quota.h"
#include "server/jobs/graph_wait.h"
#include "server/jobs/host_indexes.h"
#include "server/jobs/pipeline.h"
#include "server/methods/input.h"
#include "server/output/delivery.h"
#include "server/output/listing.h"
#include "server/output/options.h"
#include "server/persistence/persistence.h"

#include <stdalign.h>

/* A job takes at most these fractions of the memory, and these bytes, only to go faster. */
enum { CEILING_DIVISOR = 8, ROOM_DIVISOR = 4, MAX_SPARE_BYTES = 1 << 30 };
/* A job that may decompose reserves twice its spare bytes, even if it then searches. */
enum { DOUBLING_ROOM_DIVISOR = 2 * ROOM_DIVISOR };
/* A reply of so many values is formatted in less time than a slice takes, even of long names. */
enum { FEW_CELLS = 1024 };

struct compute {
    const struct job_driver *driver;
    struct job_context context;
    struct run *run;
    struct listing listing; /* Zeroed unless the job lists. */
    uint64_t total;         /* Of JOB_WITH_LIVE_TOTAL. */
    alignas(max_align_t) char driver_state[];
};

struct job_graph compute_graph(struct job *job, struct version *version)
{
    if (!version)
        return (struct job_graph){0};
    return (struct job_graph){version->name,
                              version->vertices,
                              version->edges,
                              version->directed,
                              version->is_updated,
                              version->lost_edge_labels,
                              &version->annotations,
                              &version->flattened,
                              .budget = job->host_memory,
                              &job->control,
                              &job->err};
}

/* A listing has no total before its end, so its rows cannot be paged through. */
static bool is_listing(const struct job *job)
{
    return method_lists(job->method, job->request->params);
}

static bool check_range(struct job *job, struct job_context *context)
{
    return !job->writes || is_listing(job) ||
           delivery_range(job, context->table.rows, &context->range);
}

static bool acquire_graphs(struct job *job)
{
    const char *pattern = param_string(job->request->params, "pattern_graph");
    return (!job->graph[0] || (job->version = job_acquire_graph(job, job->graph))) &&
           (!pattern || (job->pattern_version = job_acquire_graph(job, pattern)));
}

static bool find_inputs(struct job *job, struct compute *compute)
{
    for (size_t i = 0; i < MAX_INPUTS && compute->driver->inputs[i]; i++) {
        const char *name = compute->driver->inputs[i];
        compute->context.inputs[i] = input_descriptor(job, name);
        job->reads |= compute->context.inputs[i].fd >= 0 ||
                      json_is_array(param_value(job->request->params, name));
        if (!input_check_readable(job, name))
            return false;
    }
    return true;
}

static bool begin(struct job *job)
{
    struct compute *compute = job->state;
    struct job_context *context = &compute->context;
    const json_t *params = job->request->params;
    const struct result_table *table = method_table(job->method, params);
    const struct job_driver *driver = compute->driver = job_drivers[method_job(job->method)];
    job->writes = table && !job->only_estimate;
    if (!find_inputs(job, compute) ||
        !(is_listing(job) ? output_check(job)
                          : delivery_begin(job, table, driver->how_to_get_rows)) ||
        !acquire_graphs(job))
        return false;

    context->params = params;
    context->state = compute->driver_state;
    context->budget = job->host_memory;
    context->control = &job->control;
    context->err = &job->err;
    context->only_estimate = job->only_estimate;
    context->writes = job->writes;
    context->graph = compute_graph(job, job->version);
    context->pattern = compute_graph(job, job->pattern_version);
    context->faulty_node = &job->faulty_node;
    context->args.job = method_job(job->method);
    context->args.wanted_rows = listing_wanted_rows(params);
    if (table)
        context->table = (struct table){table->columns,
                                        table->column_count,
                                        .ids = job->version ? job->version->annotations.ids : NULL,
                                        .arrays = table->arrays,
                                        table->position_column,
                                        .held = &context->rows,
                                        .source = context->state};
    if (!driver->begin(context) || !check_range(job, context))
        return false;
    /* A plan can end its job, and an async one must not succeed before it has given its number. */
    job->plans_quickly = context->plans_quickly && !param_flag(params, "async") &&
                         (!job->writes || context->args.wanted_rows <= FEW_CELLS);
    /* Only an update leaves work that is too long for the loop. */
    job->resolves = context->resolves && context->graph.is_updated;
    return !context->resolves || job->resolves || driver->resolve(context);
}

static bool read_inputs(struct job *job)
{
    struct compute *compute = job->state;
    return compute->driver->read(&compute->context) && check_range(job, &compute->context);
}

static bool resolve(struct job *job)
{
    struct compute *compute = job->state;
    return compute->driver->resolve(&compute->context);
}

/* An explanation can be large, so it goes where rows do: those are counted, even if kept. */
static bool send_explanation(struct job *job, json_t *explanation)
{
    static const char member[] = ",\"plan\":";
    job->rows = text_new(job->host_memory);
    if (job->rows && text_append(job->rows, member, strlen(member)))
        return reply_append_json(job->rows, explanation) || error_no_host_memory(&job->err);
    json_decref(explanation);
    return error_no_host_memory(&job->err);
}

static bool plan(struct job *job, struct stream *stream)
{
    struct compute *compute = job->state;
    struct job_context *context = &compute->context;
    context->pattern.resident = job->pattern_csr.graph;
    context->pattern.image = job->pattern_csr.image;
    if (!compute->driver->plan(context, stream))
        return false;
    job->skips_engine = context->skips_engine;
    if (context->explanation)
        return send_explanation(job, context->explanation);
    return !job->writes || !is_listing(job) || listing_prepare(&compute->listing, context);
}

/* Halves `spare` until the job fits in `room` or it is 0, and returns what the job then takes. */
static uint64_t fit_within(struct job *job, uint64_t spare, uint64_t room)
{
    struct job_context *context = &((struct compute *)job->state)->context;
    for (*context->spare_bytes = spare;; *context->spare_bytes /= 2) {
        uint64_t needed = job_bytes(job->engine, &context->args);
        if (needed <= room || !*context->spare_bytes)
            return needed;
    }
}

/* A graph can move until its job is admitted, and admission asks this last, which settles the
 * query. A job that can use spare memory may be endless. So it would rather go slower than wait for
 * another, and leaves most of what is left to those that come later. If it must wait in any case,
 * it waits for its full part. No graph is moved to make it faster. */
static uint64_t bytes(struct job *job)
{
    struct job_context *context = &((struct compute *)job->state)->context;
    context->args.graph = job->version ? job->version->csr.graph : NULL;
    if (!context->spare_bytes)
        return job_bytes(job->engine, &context->args);
    const struct admission *admission = &job->pipeline->admission;
    uint64_t ceiling = smaller(admission_beside_graphs(admission), quota_memory_left(job->account));
    uint64_t room = job->only_estimate ? ceiling : smaller(admission_room(admission, job), ceiling);
    room = larger(room, context->needs_spare_bytes ? ceiling / 2 : 0);
    uint64_t full =
        smaller(ceiling / CEILING_DIVISOR, larger(context->most_spare_bytes, MAX_SPARE_BYTES));
    uint64_t part = room / (context->most_spare_bytes ? DOUBLING_ROOM_DIVISOR : ROOM_DIVISOR);
    uint64_t needed = fit_within(job, smaller(full, part), room);
    return needed <= room || room == ceiling ? needed : fit_within(job, full, ceiling);
}

static uint64_t host_bytes(struct job *job)
{
    int id = method_job(job->method);
    return job->engine->jobs[id].out_of_core ? host_indexes_guess(job, id) : 0;
}

static bool open_rows(struct job *job, struct compute *compute)
{
    struct job_context *context = &compute->context;
    if (!job->writes || !compute->run->total_rows || compute->run->has_unsettled_rows)
        return true;
    context->table.rows = compute->run->total_rows;
    if (!check_range(job, context))
        return false;
    context->rows.first = context->range.first;
    context->rows.count = context->range.count;
    return chunk_open(&context->rows, context->table.columns, context->table.column_count,
                      context->range.count, job->host_memory, &job->err);
}

static bool open_run(struct job *job, struct compute *compute, struct stream *stream)
{
    struct job_context *context = &compute->context;
    return (!compute->driver->allocate || compute->driver->allocate(context)) &&
           (compute->run = job_open(stream, &context->args, &job->err)) && open_rows(job, compute);
}

/* Opening, each slice and a table's rows take a step each, so that other jobs get their turns. */
static enum step run_some(struct job *job, struct compute *compute, struct stream *stream)
{
    struct listing *listing = compute->listing.context ? &compute->listing : NULL;
    struct chunk *rows = &compute->context.rows;
    struct run *run = compute->run;
    if (job->failed || !control_check(&job->control, &job->err) ||
        (listing && !listing_check(listing, &job->err)))
        return STEP_FAILED;
    if (listing && listing_needs_flush(listing))
        return STEP_FLUSH;
    if (run && run->finished)
        return run->impl->rows(stream, run, rows, &job->err) ? STEP_DONE : STEP_FAILED;
    if (run ? !run->impl->step(stream, run, listing ? rows : NULL, &job->err)
            : !open_run(job, compute, stream))
        return STEP_FAILED;
    run = compute->run;
    if (run->finished && run->has_unsettled_rows &&
        !(run->impl->settle(stream, run, &job->err) && open_rows(job, compute)))
        return STEP_FAILED;
    if (run->finished)
        return !listing && rows->count ? STEP_MORE : STEP_DONE;
    struct progress progress =
        compute->driver->progress(&compute->context, run_results(run), run->progress);
    control_report(&job->control, progress.phase, progress.done, progress.total);
    return listing && listing_has_enough(listing) ? STEP_DONE : STEP_MORE;
}

static bool has_few_cells(const struct job *job, const struct job_context *context)
{
    uint64_t rows = is_listing(job)        ? context->listed_rows + context->rows.count
                    : context->small_table ? context->table.rows
                                           : context->range.count;
    return !param_value(context->params, "output") &&
           rows * context->table.column_count <= FEW_CELLS;
}

static enum step step(struct job *job, struct stream *stream)
{
    struct compute *compute = job->state;
    const struct job_driver *driver = compute->driver;
    enum step outcome = run_some(job, compute, stream);
    if (outcome == STEP_FAILED && driver->word_failure)
        driver->word_failure(&compute->context);
    if (outcome == STEP_DONE && driver->live_total)
        compute->total = driver->live_total(run_results(compute->run));
    if (outcome == STEP_DONE && driver->conclude &&
        !driver->conclude(&compute->context, run_results(compute->run)))
        outcome = STEP_FAILED;
    if (outcome == STEP_DONE && compute->context.explanation &&
        !send_explanation(job, compute->context.explanation))
        outcome = STEP_FAILED;
    if (outcome == STEP_DONE || outcome == STEP_FAILED)
        run_close(stream, compute->run);
    job->writes_quickly =
        outcome == STEP_DONE && job->writes && has_few_cells(job, &compute->context);
    job->holds_little = job->writes_quickly && !job->reads && !driver->allocate;
    return outcome;
}

static void begin_flush(struct job *job)
{
    listing_begin_flush(&((struct compute *)job->state)->listing);
}

static void flush_rows(struct job *job)
{
    listing_flush(&((struct compute *)job->state)->listing, job);
}

static bool write_rows(struct job *job)
{
    struct compute *compute = job->state;
    return is_listing(job) ? listing_finish(&compute->listing, job)
                           : delivery_write(job, &compute->context.table);
}

static json_t *finish(struct job *job)
{
    const struct compute *compute = job->state;
    if (compute->driver->live_total) {
        job->version->knows_triangles = true;
        job->version->triangles = compute->total;
        persistence_note_triangles(job->persistence, job->version);
    }
    json_t *result = compute->driver->describe(&compute->context);
    if (job->writes && !is_listing(job))
        delivery_describe(job, &compute->context.table, result);
    return result;
}

static void release(void *state)
{
    struct compute *compute = state;
    listing_close(&compute->listing);
    chunk_close(&compute->context.rows);
    counted_free(compute->context.small_table);
    if (compute->driver->release)
        compute->driver->release(compute->driver_state);
}

const struct job_type *compute_job_type(enum job_id id)
{
    static struct job_type types[JOB_COUNT];
    if (!types[id].begin)
        types[id] = (struct job_type){
            .state_bytes = sizeof(struct compute) + job_drivers[id]->state_bytes,
            .begin = begin,
            .read = read_inputs,
            .resolve = resolve,
            .plan = job_drivers[id]->plan ? plan : NULL,
            .bytes = bytes,
            .host_bytes = host_bytes,
            .step = step,
            .begin_flush = begin_flush,
            .flush = flush_rows,
            .write = write_rows,
            .finish = finish,
            .release = release,
        };
    return &types[id];
}
