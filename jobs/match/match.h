/* What a matching job asks and gets, on either engine. */
#pragma once

#include "graph/model.h"
#include "query/plan.h"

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
};

/* A job under way. Engines embed it as the first member of their own struct. Its first pieces
 * interleave, so they are of about equal size unless a hub decides.
 *
 * A listing has one row for each subgraph, in no fixed order, and a column for each of the
 * pattern's vertices, in the pattern's order. */
struct match_run {
    struct run base;
    /* Once finished: the sums that the plan's census asked for, or what a count's search found. */
    struct count sums[CENSUS_SUMS];
    struct count subgraphs;
};
