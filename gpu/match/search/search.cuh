/* The general search. It goes breadth-first for as long as a level has room, and depth-first over
 * such chunks, so its memory is fixed beforehand and it can stop between any two launches. */
#pragma once

#include "gpu/match/portion.cuh"
#include "gpu/match/search/filter.cuh"
#include "gpu/match/search/groups.cuh"
#include "gpu/match/search/tail.cuh"
#include "gpu/match/tally.cuh"

/* A level's present chunk, and how far the candidates that it is drawn from have been tried. */
struct search_level {
    uint32_t count;
    bool is_surveyed;
    uint64_t chunk_first, tried, candidates;
};

/* A branch is the matches that begin with the first vertices of `path`, and go on with one of a
 * portion of the graph's. There is at most one for each level. The deepest is searched first, so
 * the path is never changed under another. Since they are described by vertices, branches mean the
 * same to ranks whose chunks differ. */
struct branches {
    uint32_t path[MAX_PATTERN_VERTICES]; /* In the graph's own numbers, as pins are. */
    /* In the search's numbers. At `visited`, where no vertex is chosen, there is the one item 0. */
    struct portion at[MAX_PATTERN_VERTICES + 1];
};

enum search_phase {
    BETWEEN_BRANCHES,
    IN_BRANCH,
    DRAINING, /* Of the branch only the last level's chunk is left. The rest is branches again. */
};

struct search {
    const struct match_query *query;
    const struct match_search *plan; /* The query's, or `second_plan`. */
    struct search_graph graph;
    struct arrays graph_arrays, arrays;
    uint32_t capacity;
    uint64_t *nodes, *starts; /* [visited][capacity], and one more for each level of the latter. */
    uint32_t *origins;
    uint64_t *trials; /* [capacity] */

    struct branches branches;
    enum search_phase phase;
    int branch_level;
    bool is_split_waiting; /* For a part-full chunk, which is then searched as it is. */
    bool samples;          /* Few rows are wanted, so its first descent takes small chunks. */

    int depth; /* The level being filled; at `visited`, the last is being counted or listed. */
    struct search_level levels[MAX_PATTERN_VERTICES + 1];
    struct tail_work tail;
    const struct vertex_tally *tally; /* If not NULL, a listing's rows go there. */

    double patience_ms;    /* Left before it filters and starts again; infinite if it will not. */
    double first_progress; /* When it did. */
    uint64_t role_list_bytes; /* At most. */
    struct match_search second_plan;
    const struct group_table *groups;
    uint64_t weighed_depths; /* Those at which the plan has groups. */
    uint128_t *weights;      /* [those depths][capacity] */
    uint32_t group_lanes;
    struct task_range weighing; /* Of the frontier at `depth`. */
};

void search_step(struct gpu_stream *stream, struct search *search, struct match_run *run,
                 struct chunk *rows);

static inline struct frontier frontier_at(const struct search *search, int depth)
{
    return {search->nodes, search->capacity, depth ? search->levels[depth - 1].count : 1, depth};
}

static inline struct sources sources_at(const struct search *search, int depth)
{
    return sources_of(frontier_at(search, depth), search->starts, search->origins);
}

/* setup.cu */
uint64_t search_bytes(const struct tuning *tuning, const struct graph *graph,
                      const struct match_query *query);
/* `search` starts zeroed. Whatever happens, the caller must free it. It has no work until
 * it takes a piece. */
void search_begin(struct gpu_stream *stream, struct search *search, const struct graph *graph,
                  const struct match_query *query, const struct search_graph *indexes);
/* Filters the candidates, and starts the whole search again if a second plan is worth that. */
void search_reconsider(struct gpu_stream *stream, struct search *search, struct match_run *run);
/* Accepts a zeroed value. */
void search_free(struct gpu_stream *stream, struct search *search);

/* pieces.cu */
uint64_t search_fingerprint(struct gpu_stream *stream, const struct search *search);
void search_take(struct search *search, const struct job_piece *piece);
/* `piece` starts zeroed, and stays so if there is nothing to spare. */
void search_split(struct gpu_stream *stream, struct search *search, struct job_piece *piece);
