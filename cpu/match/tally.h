/* Counts for each vertex (jobs/match/tally.h), and the rows that they become. */
#pragma once

#include "cpu/runtime/arrays.h"
#include "jobs/match/tally.h"

/* Zeroed for a job that has none. */
struct vertex_tally {
    const struct match_query *query;
    uint32_t vertices;
    uint64_t *cells;
    struct chunk listed; /* For a search to fill, on the way to the cells. */
    uint64_t most;       /* Of any row's subgraphs, once settled. */
};

uint64_t tally_bytes(const struct cpu_tuning *tuning, const struct graph *graph,
                     const struct match_query *query);
/* The tally lives in `arrays`. */
void tally_begin(struct call *call, struct arrays *arrays, struct vertex_tally *tally,
                 const struct graph *graph, const struct match_query *query);

/* `values` are in another numbering, of which `numbers` has one for each of the graph's. */
void tally_set_column(struct call *call, const struct vertex_tally *tally, uint32_t column,
                      const uint128_t *values, uint64_t divisor, const uint32_t *numbers);
/* Empties `listed`. */
void tally_add_listed(struct call *call, struct vertex_tally *tally);

bool tally_merge(struct call *call, const struct vertex_tally *tally, struct peers *peers);
bool tally_settle(struct call *call, struct vertex_tally *tally, struct match_run *run);
bool tally_fill_rows(struct call *call, const struct vertex_tally *tally, const struct chunk *rows);
