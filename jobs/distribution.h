/* What a cluster needs to know of a job to run it on several ranks. */
#pragma once

#include "graph/model.h"
#include "jobs/table.h"

enum distribution_kind {
    ON_ONE_RANK,
    SPLIT,       /* Ranks do pieces, and an idle one takes half of a busy one's. */
    IN_LOCKSTEP, /* Each rank has a partition, and they exchange results after every step. */
};

/* Carries the arrays that a query points to from rank 0 to the others. */
struct shipper {
    struct partition partition; /* This rank's. */
    /* On every rank together. Returns this rank's copy, or NULL if rank 0's is. After a failure
     * the query is not used. */
    const void *(*ship)(struct shipper *shipper, const void *array, uint64_t bytes);
};

struct job_distribution {
    /* Makes the distributed query for one rank. The copy starts with the job's own query, takes
     * `copy_bytes`, at most MAX_QUERY_BYTES, and travels from rank 0 as it is. */
    size_t copy_bytes;
    void (*copy)(void *copy, const void *query, struct partition partition);
    /* On every rank together: makes a copy valid there. */
    void (*ship)(void *copy, const struct graph *graph, struct shipper *shipper);

    /* The rest is for SPLIT. The first `run_bytes` of a run have its results, as plain data. */
    size_t run_bytes;
    void (*add)(struct run *total, const struct run *part);
    /* The size of the graph does not tell how long it takes. So it may start on rank 0 as a single
     * piece, and the others join it if it lasts. */
    bool has_unknown_cost;

    /* If not NULL: on rank 0, before a copy travels, makes the arrays that it will ship. */
    bool (*pack)(void *copy, struct control *control, struct error *err);
    /* If not NULL: what add() gets as `part`, where that may not be the start of the run. */
    const void *(*results)(const struct run *run, size_t *bytes);
};

struct job_on_ranks {
    enum distribution_kind kind;
    const struct job_distribution *how; /* NULL for ON_ONE_RANK. */
};

extern const struct job_on_ranks jobs_on_ranks[JOB_COUNT];
