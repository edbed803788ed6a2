#include "cluster/leader/opening.h"

#include "cluster/cargo.h"
#include "cluster/leader/call.h"
#include "cluster/leader/dealing.h"
#include "cluster/leader/remote_indexes.h"
#include "query/formula.h"

/* Even 4-cliques cost an edge about this many times what triangles do, and so may bringing it from
 * the host. */
enum { COSTLY_EDGE = 16 };

bool job_is_worth_sharing(const struct engine *engine, const struct graph *graph,
                          enum task_kind kind)
{
    const struct leader *leader = leader_of(engine);
    uint64_t cost = kind == TASK_MATCH || graph->is_out_of_core ? COSTLY_EDGE : 1;
    return leader_ranks(leader) > 1 && graph->edges * cost >= leader->member->tuning.shared_edges;
}

static struct order order_for(const struct shared_job *job, uint32_t parts)
{
    struct order order = {CALL_OPEN_JOB, .job = job->number,
                          .opening = {.query = job->task.query, .parts = parts}};
    if (order_has_plan(&order)) {
        const struct match_query *match = &job->task.query.match;
        order.plan = *match->plan;
        order.opening.formula = formula_number(match->plan->formula);
        order.opening.label_count = match->labels ? match->labels->count : 0;
    }
    return order;
}

bool job_ask_followers(struct shared_job *job, struct stream *stream, struct error *err)
{
    struct leader *leader = job->leader;
    bool is_under_way = job->dealer.seats, has_pieces = job->task.query.kind != TASK_PAGERANK;
    uint32_t parts = has_pieces && !is_under_way ? leader_ranks(leader) : 0;
    struct order order = order_for(job, parts);
    if (!remote_indexes_address(leader, job->graph, &order, err) ||
        !dealing_expect_followers(job, parts, err))
        return false;
    job->has_asked_followers = true;
    job_enrol_followers(job);

    struct call call;
    struct cargo cargo = {0};
    call_begin(&call, line_of(stream), &order);
    bool ok = cargo_ship_query(&cargo, &call.meeting, &order, job->graph, err) &&
              (job->task.match || task_prepare(&job->task, inner_stream(stream), job->graph, err));
    call.evidence = ok ? task_fingerprint(&job->task) : 0;
    ok = call_end(&call, ok, err);
    remote_indexes_note(leader, job->graph, call.indexes_bytes);
    if (ok && call.is_unanimous) {
        member_record(leader->member, &(struct rank_work){.jobs = 1});
        return true;
    }
    job_dismiss_followers(job, stream);
    if (parts)
        dealing_start_over(job);
    return ok;
}

bool job_prepare(struct shared_job *job, struct stream *stream, struct task_query whole,
                 struct error *err)
{
    if (job_is_worth_sharing(stream->engine, job->graph, whole.kind) &&
        !job_ask_followers(job, stream, err))
        return false;
    if (job->has_followers)
        return true;
    task_free(&job->task, inner_stream(stream));
    job->task.query = whole;
    return task_prepare(&job->task, inner_stream(stream), job->graph, err);
}
