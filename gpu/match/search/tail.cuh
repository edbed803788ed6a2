/* Counts the ways to finish each partial match of a frontier, without visiting them. A thread sizes
 * a match's sets by itself if their sources are short, and otherwise leaves them to be streamed. */
#pragma once

#include "gpu/match/search/candidates.cuh"
#include "gpu/match/wide.cuh"
#include "gpu/slice.cuh"

enum { MAX_TAIL_SETS = 3 };

struct tail_totals {
    struct wide_sum ways;
    uint64_t long_sources;
};

struct tail_work {
    struct condition sets[MAX_TAIL_SETS];
    uint32_t set_count;
    uint32_t chosen[2];
    struct weights weights;
    /* Item match * set_count + set of these three is for that set of that match. */
    struct sources sources; /* Of length 0 where the size is settled. */
    uint32_t *sizes;
    struct tail_totals *totals;

    struct task_range tasks;
    uint64_t candidates;
    uint32_t lanes, span;
};

/* Sets `tasks`. Both add to `total`; the frontier is done when no task remains. */
void tail_survey(struct gpu_stream *stream, const struct search_graph *graph,
                 struct frontier frontier, struct tail_work *work, struct count *total);
void tail_stream(struct gpu_stream *stream, const struct search_graph *graph,
                 struct frontier frontier, struct tail_work *work, struct count *total);
