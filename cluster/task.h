/* One rank's side of a shared job, on its own engine. It is the same on every rank. One thread uses
 * it at a time. */
#pragma once

#include "cluster/dealer.h"
#include "runtime/cluster_view.h"

enum task_kind { TASK_TRIANGLES, TASK_MATCH, TASK_PAGERANK };

struct task_query {
    enum task_kind kind;
    union {
        struct triangle_query triangles;
        struct match_query match;
        struct pagerank_query pagerank;
    };
};

struct task {
    struct task_query query;
    /* That of its kind, once it is prepared. */
    struct triangle_run *triangles;
    struct match_run *match;
    struct pagerank_run *pagerank;

    bool has_piece;
    uint64_t first, next, end; /* Units of a count of triangles. */
    struct rank_work unrecorded;
};

/* Those of all ranks add up to the job's. A count of triangles has them as `subgraphs`. */
struct totals {
    struct count sums[CENSUS_SUMS];
    struct count subgraphs;
};

static inline bool task_lists(const struct task *task)
{
    return task->query.kind == TASK_MATCH && task->query.match.plan->listing;
}

/* `task` must be zeroed but for its query, and must not move afterwards. */
bool task_prepare(struct task *task, struct stream *stream, struct graph *graph, struct error *err);
/* Frees the run if there is one. */
void task_free(struct task *task, struct stream *stream);
uint64_t task_fingerprint(const struct task *task);

/* Takes the piece in `hand` if there is one, runs one slice, and then splits if `hand` asks for it.
 * Requires a piece, there or in the task. `rows` is as for match_run(). */
bool task_take_turn(struct task *task, struct stream *stream, const struct hand *hand,
                    struct match_rows *rows, struct report *report, struct error *err);

/* These two are for all ranks together. */
bool task_iterate(struct task *task, struct stream *stream, struct peers *peers, struct error *err);
bool task_merge(struct task *task, struct stream *stream, struct peers *peers, struct error *err);

/* When it has no piece. */
void task_totals(const struct task *task, struct totals *totals);

/* Both wrap round, as a rank's own sums may. */
void totals_add(struct totals *totals, const struct totals *other);
void totals_subtract(struct totals *totals, const struct totals *other);
