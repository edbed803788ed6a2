/* Each kind of distribution, once. A job's run here stands for rank 0's own. */
#include "cluster/leader/jobs.h"

#include "cluster/leader/call.h"
#include "cluster/leader/pieces.h"
#include "cluster/leader/remote_indexes.h"
#include "cluster/payload.h"
#include "runtime/arithmetic.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Even 4-cliques cost an edge about this many times what triangles do, and so may bringing it from
 * the host. */
enum { COSTLY_EDGE = 16 };

static bool starts_on_all_ranks(const struct leader *leader, const struct job_args *args)
{
    const struct job_distribution *how = jobs_on_ranks[args->job].how;
    if (!how || args->may_be_short || leader_ranks(leader) == 1)
        return false;
    uint64_t cost = how->has_unknown_cost || args->graph->is_out_of_core ? COSTLY_EDGE : 1;
    return args->graph->edges * cost >= leader->member->tuning.shared_edges;
}

/* Such a job is a piece even while it is alone, so that the others can join it. */
static bool is_always_split(const struct job_distribution *how)
{
    return how && how->has_unknown_cost;
}

uint64_t leader_job_bytes(struct engine *engine, const struct job_args *args)
{
    struct job_on_ranks on_ranks = jobs_on_ranks[args->job];
    bool is_never_whole = is_always_split(on_ranks.how);
    uint64_t most = is_never_whole ? 0 : job_bytes(engine->wrapped, args);
    if (!is_never_whole && !starts_on_all_ranks(leader_of(engine), args))
        return most;
    uint32_t ranks = engine->cluster->ranks;
    alignas(max_align_t) char query[MAX_QUERY_BYTES];
    struct job_args distributed = *args;
    distributed.query = query;
    for (uint32_t rank = 0; rank < (on_ranks.kind == IN_LOCKSTEP ? ranks : 1); rank++) {
        on_ranks.how->copy(query, args->query, (struct partition){rank, ranks});
        most = larger(most, job_bytes(engine->wrapped, &distributed));
    }
    return most;
}

static bool open_own(struct led_job *job, struct stream *stream, struct error *err)
{
    return job->base.inner || (job->base.inner = job_open(inner_stream(stream), &job->args, err));
}

static void dismiss_followers(struct led_job *job, struct stream *stream)
{
    pieces_forget_followers(job);
    call_to_free(line_of(stream), &(struct command){.kind = CALL_CLOSE_JOB, .job = job->number});
}

/* Once: opens the job on every rank that has not. It has followers afterwards only if all agree on
 * what its pieces mean. */
static bool ask_followers(struct led_job *job, struct stream *stream, struct error *err)
{
    struct leader *leader = job->leader;
    bool is_under_way = job->stealing.loads;
    uint32_t parts = job->on_ranks.kind == SPLIT && !is_under_way ? leader_ranks(leader) : 0;
    struct command command = {CALL_OPEN_JOB, .job = job->number, .opening = {job->args, parts}};
    const struct job_distribution *how = job->on_ranks.how;
    if (how->pack && !how->pack(job->args.query, stream->control, err))
        return false;
    memcpy(command.query, job->args.query, how->copy_bytes);
    job->has_asked_followers = true;
    if (!remote_indexes_address(leader, job->args.graph, &command, err) ||
        !pieces_expect_followers(job, parts, err))
        return false;

    struct call call;
    call_begin(&call, line_of(stream), &command);
    bool ok =
        payload_ship_query(NULL, &call.collective, &job->args, err) && open_own(job, stream, err);
    call.fingerprint = ok ? job->base.inner->fingerprint : 0;
    ok = call_end(&call, ok, err);
    remote_indexes_note(leader, job->args.graph, call.indexes_bytes);
    if (ok && call.is_unanimous) {
        member_record(leader->member, &(struct rank_work){.jobs = 1});
        return true;
    }
    dismiss_followers(job, stream);
    if (parts)
        pieces_start_over(job);
    return ok;
}

static bool work_together(struct led_job *job, enum call_kind kind, struct stream *stream,
                          struct error *err)
{
    struct call call;
    call_begin(&call, line_of(stream), &(struct command){.kind = kind, .job = job->number});
    bool ok = collective_work(&call.collective, kind, inner_stream(stream), job->base.inner, err);
    return call_end(&call, ok, err);
}

static bool is_due_for_followers(const struct led_job *job)
{
    return !job->has_asked_followers && leader_ranks(job->leader) > 1 &&
           job->unrecorded.busy_ms * 1000 >= (double)job->leader->member->tuning.alone_us;
}

static bool step_split(struct led_job *job, struct stream *stream, struct chunk *rows,
                       struct error *err)
{
    struct run *run = &job->base;
    struct turn_result turn;
    if ((is_due_for_followers(job) && !ask_followers(job, stream, err)) ||
        !pieces_take_turn(job, stream, rows, &turn, err))
        return false;
    run->finished = turn.is_finished;
    run->progress = run->finished ? 1 : fmax(run->progress, fmin(turn.progress, nextafter(1, 0)));
    if (!run->finished || !job->has_followers)
        return true;
    for (uint32_t rank = 1; rank < leader_ranks(job->leader); rank++)
        if (job->followers[rank].results)
            job->on_ranks.how->add(run->inner, message_body(job->followers[rank].results));
    return !run->total_rows || work_together(job, CALL_MERGE, stream, err);
}

static bool is_split(const struct led_job *job)
{
    return job->is_distributed && job->on_ranks.kind == SPLIT;
}

static bool step(struct stream *stream, struct run *run, struct chunk *rows, struct error *err)
{
    struct led_job *job = (struct led_job *)run;
    if (is_split(job))
        return step_split(job, stream, rows, err);
    bool ok = job->is_distributed
                  ? work_together(job, CALL_ITERATE, stream, err)
                  : run->inner->impl->step(inner_stream(stream), run->inner, rows, err);
    run->finished = run->inner->finished;
    run->progress = run->inner->progress;
    return ok;
}

static bool fill_rows(struct stream *stream, struct run *run, struct chunk *rows, struct error *err)
{
    return run->inner->impl->rows(inner_stream(stream), run->inner, rows, err);
}

static bool settle(struct stream *stream, struct run *run, struct error *err)
{
    bool ok = run->inner->impl->settle(inner_stream(stream), run->inner, err);
    run->total_rows = run->inner->total_rows;
    run->has_unsettled_rows = false;
    return ok;
}

static void close_job(struct stream *stream, struct run *run)
{
    struct led_job *job = (struct led_job *)run;
    run_close(inner_stream(stream), run->inner);
    if (job->has_followers)
        dismiss_followers(job, stream);
    budget_give(job->leader->member->host_memory, job->reserved_bytes);
    stealing_close(&job->stealing);
    pthread_cond_destroy(&job->has_news);
    free(job->base.context);
    free(job);
}

static const struct job_impl led_impl = {
    .step = step, .rows = fill_rows, .close = close_job, .settle = settle};

/* Where the ranks do not agree, rank 0 runs the query as it was asked. Returns its run. */
static struct run *start(struct led_job *job, struct stream *stream, const struct job_args *args,
                         struct error *err)
{
    const struct job_distribution *how = job->on_ranks.how;
    bool is_on_all = starts_on_all_ranks(job->leader, args);
    if (is_on_all || is_always_split(how)) {
        if (!(job->args.query = job->base.context = malloc(how->copy_bytes))) {
            error_no_host_memory(err);
            return NULL;
        }
        how->copy(job->args.query, args->query, (struct partition){0, leader_ranks(job->leader)});
    }
    if (is_on_all && !ask_followers(job, stream, err))
        return NULL;
    job->is_distributed = job->has_followers || is_always_split(how);
    if (!job->is_distributed) {
        run_close(inner_stream(stream), job->base.inner);
        job->base.inner = NULL;
        job->args = *args;
    }
    return open_own(job, stream, err) ? job->base.inner : NULL;
}

struct run *leader_job_open(struct stream *stream, const struct job_args *args, struct error *err)
{
    struct leader *leader = leader_of(stream->engine);
    struct led_job *job = calloc(1, sizeof *job + leader_ranks(leader) * sizeof *job->followers);
    if (!job) {
        error_no_host_memory(err);
        return NULL;
    }
    *job = (struct led_job){.base.impl = &led_impl,
                            .leader = leader,
                            .on_ranks = jobs_on_ranks[args->job],
                            .args = *args,
                            .number = leader_next_number(leader),
                            .has_news = PTHREAD_COND_INITIALIZER};
    STAILQ_INIT(&job->rows);
    const struct run *own = start(job, stream, args, err);
    if (!own) {
        close_job(stream, &job->base);
        return NULL;
    }
    job->base.total_rows = own->total_rows;
    job->base.has_unsettled_rows = own->has_unsettled_rows;
    job->base.finished = !is_split(job) && own->finished;
    return &job->base;
}
