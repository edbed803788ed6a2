/* What a matching job asks and gets, on either engine. */
#pragma once

#include "graph/id_places.h"
#include "graph/model.h"
#include "query/decompose/counted.h"
#include "query/plan.h"

/* Which rows a tally gives: those of the vertices in any match, most first, with the sum of the
 * tally's columns before them; or those of all vertices, in order. */
enum tally_rows { ROWS_OF_MATCHES, ROWS_OF_ALL };

/* Counts for each vertex, in a column for each orbit. */
struct tally_query {
    uint32_t columns; /* 0 for no tally. */
    enum tally_rows rows;
    uint8_t column_of[MAX_PATTERN_VERTICES]; /* For ROWS_OF_MATCHES, by the pattern's vertices. */
    struct id_places places;
};

/* Only the engine knows enough of the graph to choose between a decomposition and the plan. */
enum decomposing { IF_QUICKER, IF_POSSIBLE, OR_FAIL };

/* Its nodes grow with the graph, so it may take more spare memory than a search has use for. */
#define MOST_SPARE_BYTES_TO_DECOMPOSE UINT64_MAX

struct match_query {
    const struct match_plan *plan;
    const struct labels *labels; /* The graph's, or NULL. */
    /* What the job may take beyond the indexes and the least that it can work in. More is faster.
     */
    uint64_t spare_bytes;
    /* For a listing: about how many rows will be taken, or UINT64_MAX. Only a hint. */
    uint64_t wanted_rows;
    /* The run starts finished, with no work, and is given pieces. The totals of all ranks add up,
     * word by word with carries, to those of the job. */
    bool is_distributed;
    const uint32_t *listed; /* What the plan's pin lists are parts of, or NULL. */
    uint32_t listed_count;

    /* What a decomposition would count in place of the plan, which is then a search; or none. */
    const struct counted_pattern *counted;
    uint32_t counted_count;
    enum decomposing decomposing;
    bool only_plans; /* The run starts finished, having made that choice. */
    /* With one, the plan is a listing whose rows stay in the engine. */
    struct tally_query tally;
};

/* A job under way. Engines embed it as the first member of their own struct. Its first pieces
 * interleave, so they are of about equal size unless a hub decides.
 *
 * A listing has one row for each subgraph or embedding, in no fixed order, and a column for each of
 * the pattern's vertices, in the pattern's order. */
struct match_run {
    struct run base;
    /* Once finished: the sums that the plan's summation asked for, or what a count's search found.
     */
    struct count sums[FORMULA_SUMS];
    struct count subgraphs; /* Likewise for a tally of matches, once its rows are settled. */
    /* If not NULL it has run in place of the plan, and these are its results. */
    const struct decomposition *decomposition;
    uint128_t totals[MAX_TOTALS];
    struct leaf_table *leaves; /* In place of all those, for cliques of every size. Its own. */
};
