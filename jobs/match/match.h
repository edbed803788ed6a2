/* What a matching job asks and gets, on either engine. */
#pragma once

#include "query/piece.h"
#include "query/plan.h"

struct match_query {
    const struct match_plan *plan;
    const struct labels *labels; /* The graph's, or NULL. */
    /* What the job may take beyond the forms and the least that it can work in. More is faster. */
    uint64_t spare_bytes;
    /* For a listing: about how many rows will be taken, or UINT64_MAX. Only a hint. */
    uint64_t wanted_rows;
    /* The run starts finished, with no work, and is given pieces. The totals of all ranks add up,
     * word by word with carries, to those of the job. */
    bool is_distributed;
};

/* A job under way. Engines embed it as the first member of their own struct. */
struct match_run {
    bool finished;
    double progress; /* From 0 to 1, and a guess. If shared, of the last piece as it was taken. */
    uint64_t
        fingerprint; /* If shared. Where two runs agree on it, a piece means the same to both. */
    /* Once finished: the sums that the plan's census asked for, or what a count's search found. */
    struct count sums[CENSUS_SUMS];
    struct count subgraphs;
};

/* One row for each subgraph, in no fixed order. A row has the graph's vertex for each of the
 * pattern's vertices, in the pattern's order. */
struct match_rows {
    uint32_t *vertices; /* [capacity * pattern's vertices] */
    uint64_t count, capacity;
};
