/* The general search. It goes breadth-first for as long as a level has room, and depth-first over
 * such chunks, so its memory is fixed beforehand and it can stop between any two launches. */
#pragma once

#include "gpu/match/search/tail.cuh"

/* A level's present chunk, and how far the candidates that it is drawn from have been tried. */
struct search_level {
    uint32_t count;
    bool is_surveyed;
    uint64_t chunk_first, tried, candidates;
};

struct search {
    const struct match_search *plan;
    struct search_graph graph;
    struct arrays arrays;
    uint32_t capacity;
    uint64_t *nodes, *starts; /* [visited][capacity], and one more for each level of the latter. */
    uint32_t *origins;
    uint64_t *trials; /* [capacity] */

    int depth; /* The level being filled; at `visited`, the last is being counted or listed. */
    struct search_level levels[MAX_PATTERN_VERTICES + 1];
    struct tail_work tail;
};

uint64_t search_bytes(const struct tuning *tuning, const struct graph *graph,
                      const struct match_query *query);
/* `search` starts zeroed. Whatever happens, the caller frees search->arrays. */
void search_begin(struct gpu_lane *lane, struct search *search, const struct graph *graph,
                  const struct match_query *query, const struct search_graph *forms);
void search_step(struct gpu_lane *lane, struct search *search, struct match_run *run,
                 struct match_rows *rows);
