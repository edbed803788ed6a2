#include "cluster/task.h"

#include <string.h>

bool task_prepare(struct task *task, struct stream *stream, struct graph *graph, struct error *err)
{
    const struct engine_ops *ops = stream->engine->ops;
    if (task->query.kind == TASK_TRIANGLES)
        task->triangles = ops->triangles_prepare(stream, graph, &task->query.triangles, err);
    else if (task->query.kind == TASK_MATCH)
        task->match = ops->match_prepare(stream, graph, &task->query.match, err);
    else
        task->pagerank = ops->pagerank_prepare(stream, graph, &task->query.pagerank, err);
    return task->triangles || task->match || task->pagerank;
}

void task_free(struct task *task, struct stream *stream)
{
    const struct engine_ops *ops = stream->engine->ops;
    if (task->triangles)
        ops->triangles_free(stream, task->triangles);
    if (task->match)
        ops->match_free(stream, task->match);
    if (task->pagerank)
        ops->pagerank_free(stream, task->pagerank);
    *task = (struct task){.query = task->query};
}

uint64_t task_fingerprint(const struct task *task)
{
    return task->triangles ? task->triangles->fingerprint
           : task->match   ? task->match->fingerprint
                           : task->pagerank->fingerprint;
}

static uint64_t first_unit_of_part(const struct task *task, uint32_t part, uint32_t parts)
{
    return (uint64_t)((uint128_t)task->triangles->units * part / parts);
}

static bool take(struct task *task, struct stream *stream, const struct piece *piece,
                 struct error *err)
{
    task->unrecorded.pieces++;
    if (task->match)
        return stream->engine->ops->match_take(stream, task->match, &piece->match, err);
    uint32_t part = piece->match.part, parts = piece->match.parts;
    task->first = task->next = piece->end ? piece->first : first_unit_of_part(task, part, parts);
    task->end = piece->end ? piece->end : first_unit_of_part(task, part + 1, parts);
    return true;
}

static bool is_done(const struct task *task)
{
    return task->match ? task->match->finished : task->next == task->end;
}

static bool run_slice(struct task *task, struct stream *stream, struct match_rows *rows,
                      struct error *err)
{
    const struct engine_ops *ops = stream->engine->ops;
    return task->match ? ops->match_run(stream, task->match, rows, err)
                       : ops->triangles_run(stream, task->triangles, &task->next, task->end, err);
}

static double progress(const struct task *task)
{
    return is_done(task) ? 1
           : task->match ? task->match->progress
                         : (double)(task->next - task->first) / (double)(task->end - task->first);
}

static bool split(struct task *task, struct stream *stream, struct piece *spare, struct error *err)
{
    if (task->match)
        return stream->engine->ops->match_split(stream, task->match, &spare->match, err);
    uint64_t half = (task->end - task->next) / 2;
    if (half)
        *spare = (struct piece){.match.parts = 1, .first = task->end - half, .end = task->end};
    task->end -= half;
    return true;
}

/* The slice comes before the split, or a piece could pass from rank to rank and never shrink. */
bool task_take_turn(struct task *task, struct stream *stream, const struct hand *hand,
                    struct match_rows *rows, struct report *report, struct error *err)
{
    double started = now_ms();
    if ((hand->piece.match.parts && !take(task, stream, &hand->piece, err)) ||
        (!is_done(task) && !run_slice(task, stream, rows, err)))
        return false;
    *report = (struct report){.is_done = is_done(task), .progress = progress(task)};
    report->has_tried_split = hand->is_asked_to_split && !report->is_done;
    if (report->has_tried_split && !split(task, stream, &report->spare, err))
        return false;
    report->progress_after_split = progress(task);
    task->has_piece = !report->is_done;
    task->unrecorded.splits += report->spare.match.parts != 0;
    task->unrecorded.busy_ms += now_ms() - started;
    return true;
}

bool task_iterate(struct task *task, struct stream *stream, struct peers *peers, struct error *err)
{
    double started = now_ms();
    stream->peers = peers;
    bool ok = stream->engine->ops->pagerank_run(stream, task->pagerank, err);
    stream->peers = NULL;
    task->unrecorded.iterations += ok;
    task->unrecorded.busy_ms += now_ms() - started;
    return ok;
}

bool task_merge(struct task *task, struct stream *stream, struct peers *peers, struct error *err)
{
    stream->peers = peers;
    bool ok = stream->engine->ops->triangles_merge(stream, task->triangles, err);
    stream->peers = NULL;
    return ok;
}

void task_totals(const struct task *task, struct totals *totals)
{
    if (task->match) {
        memcpy(totals->sums, task->match->sums, sizeof totals->sums);
        totals->subgraphs = task->match->subgraphs;
    } else {
        *totals = (struct totals){.subgraphs = count_of(task->triangles->triangles)};
    }
}

void totals_add(struct totals *totals, const struct totals *other)
{
    count_add(&totals->subgraphs, &other->subgraphs);
    for (int sum = 0; sum < CENSUS_SUMS; sum++)
        count_add(&totals->sums[sum], &other->sums[sum]);
}

void totals_subtract(struct totals *totals, const struct totals *other)
{
    count_subtract(&totals->subgraphs, &other->subgraphs);
    for (int sum = 0; sum < CENSUS_SUMS; sum++)
        count_subtract(&totals->sums[sum], &other->sums[sum]);
}
