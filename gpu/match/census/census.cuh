/* Works out the sums of graph/match/census.h: first the triangles at each edge, if any sum needs
 * them, and then one pass after another. */
#pragma once

#include "gpu/match/census/cliques.cuh"
#include "gpu/match/census/pentagons.cuh"
#include "gpu/match/census/squares.cuh"

struct census {
    struct triangle_run *triangles;
    uint64_t next_unit;

    uint32_t sums_left;
    int passes, passes_done;
    struct pass pass;
    union {
        struct cliques cliques;
        struct squares squares;
        struct pentagons pentagons;
    } state;
};

bool census_needs_lists(const struct census_query *query);
/* Beyond the dag and the forms of lists.cuh. */
uint64_t census_bytes(struct gpu_engine *engine, struct graph *graph,
                      const struct match_query *query);

/* `census` starts zeroed. Whatever happens, census_free() must follow. */
void census_begin(struct gpu_lane *lane, struct census *census, struct graph *graph,
                  const struct match_query *query, const struct dag *dag,
                  const struct ranked_lists *lists, const struct hub_rows *hubs);
void census_step(struct gpu_lane *lane, struct census *census, struct match_run *run);
void census_free(struct gpu_lane *lane, struct census *census);
