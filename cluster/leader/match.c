/* The size of a graph does not tell how long a match takes. So one that may well be short starts on
 * rank 0 as a single piece. If it lasts, the others join it, and get their work by splits. */
#include "cluster/leader/dealing.h"
#include "cluster/leader/opening.h"
#include "cluster/leader/shared_ops.h"

#include <math.h>
#include <string.h>

static struct match_query as_shared(struct match_query query)
{
    query.is_distributed = true;
    return query;
}

uint64_t leader_match_bytes(struct engine *engine, struct graph *graph,
                            const struct match_query *query)
{
    struct match_query shared = as_shared(*query);
    return engine->wrapped->ops->match_bytes(engine->wrapped, graph, &shared);
}

static bool is_pinned(const struct match_search *search)
{
    for (int level = 0; level < search->visited; level++)
        if (search->steps[level].pin != NO_PIN)
            return true;
    return search->tail.set_count && search->tail.sets[0].pin != NO_PIN;
}

static bool may_be_short(const struct engine *engine, const struct graph *graph,
                         const struct match_query *query)
{
    return !job_is_worth_sharing(engine, graph, TASK_MATCH) || is_pinned(&query->plan->search) ||
           query->wanted_rows != UINT64_MAX;
}

struct match_run *leader_match_prepare(struct stream *stream, struct graph *graph,
                                       const struct match_query *query, struct error *err)
{
    struct shared_job *job =
        job_new(stream, graph, (struct task_query){TASK_MATCH, .match = as_shared(*query)}, err);
    if (!job)
        return NULL;
    bool is_prepared = may_be_short(stream->engine, graph, query)
                           ? task_prepare(&job->task, inner_stream(stream), graph, err)
                           : job_ask_followers(job, stream, err);
    if (is_prepared)
        return &job->match;
    job_free(job, stream);
    return NULL;
}

static bool is_due_for_followers(const struct shared_job *job)
{
    return !job->has_asked_followers && leader_ranks(job->leader) > 1 &&
           job->task.unrecorded.busy_ms * 1000 >= (double)job->leader->member->tuning.alone_us;
}

static void finish(struct shared_job *job)
{
    struct totals totals;
    job_totals(job, &totals);
    memcpy(job->match.sums, totals.sums, sizeof totals.sums);
    job->match.subgraphs = totals.subgraphs;
    job->match.finished = true;
    job->match.progress = 1;
}

bool leader_match_run(struct stream *stream, struct match_run *run, struct match_rows *rows,
                      struct error *err)
{
    struct shared_job *job = (struct shared_job *)run;
    if (is_due_for_followers(job) && !job_ask_followers(job, stream, err))
        return false;
    struct dealt dealt;
    if (!dealing_take_turn(job, stream, rows, &dealt, err))
        return false;
    run->progress = fmax(run->progress, fmin(dealt.progress, nextafter(1, 0)));
    if (dealt.is_finished)
        finish(job);
    return true;
}

void leader_match_free(struct stream *stream, struct match_run *run)
{
    job_free((struct shared_job *)run, stream);
}
