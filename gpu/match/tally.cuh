/* Counts for each vertex (jobs/match/tally.h), and the rows that they become. */
#pragma once

#include "gpu/graph/places.cuh"

extern "C" {
#include "jobs/match/tally.h"
}

struct tally_summary {
    uint128_t memberships;
    uint64_t rows, most;
    uint64_t has_overflowed;
};

/* Zeroed for a job that has none. */
struct vertex_tally {
    const struct match_query *query;
    struct id_places ids; /* On the card. */
    uint32_t vertices;
    uint64_t *cells;
    struct tally_summary *summary;
    uint64_t most; /* Of any row's subgraphs, once settled. */
    struct arrays arrays;
};

uint64_t tally_bytes(const struct graph *graph, const struct match_query *query);
/* Whatever happens, the caller frees tally->arrays. */
void tally_begin(struct gpu_stream *stream, struct vertex_tally *tally, struct graph *graph,
                 const struct match_query *query);

/* `values` are in another numbering, whose `vertex_at` gives the graph's. */
void tally_set_column(struct gpu_stream *stream, const struct vertex_tally *tally, uint32_t column,
                      const uint128_t *values, uint64_t divisor, const uint32_t *vertex_at);
/* Adds a listing's rows, which come as one column after another, each of `count`. */
void tally_add_rows(struct gpu_stream *stream, const struct vertex_tally *tally,
                    const uint32_t *columns, uint64_t count);

void tally_merge(struct gpu_stream *stream, const struct vertex_tally *tally);
void tally_settle(struct gpu_stream *stream, struct vertex_tally *tally, struct match_run *run);
void tally_fill_rows(struct gpu_stream *stream, const struct vertex_tally *tally,
                     struct chunk *rows);
