/* What a job makes of a request: its query from the parameters, and its result from the run. The
 * server has one driver for all jobs, which calls these functions in their order here. */
#pragma once

#include "io/write/table.h"
#include "jobs/job_graph.h"
#include "jobs/table.h"
#include "runtime/descriptor.h"

#include <jansson.h>

enum { MAX_INPUTS = 3 };

struct job_context {
    /* Given. */
    const json_t *params; /* Checked against the method. */
    void *state;          /* The driver's own, zeroed at first. */
    struct budget *budget;
    struct control *control;
    struct error *err;
    bool only_estimate;
    bool writes;                     /* Its rows will be sent. */
    struct job_graph graph, pattern; /* Of `graph` and `pattern_graph`, if those are names. */
    struct descriptor inputs[MAX_INPUTS];
    struct row_range range; /* The rows that are wanted, once `table.rows` is set. */
    uint64_t listed_rows;   /* Of a listing that has ended. */
    bool is_cut_short;

    /* For the driver to set. */
    struct job_args args; /* Has its job, graph and wanted rows. */
    bool resolves;
    bool plans_quickly; /* In microseconds, so plan() may run on the loop, with no stream. */
    bool skips_engine;
    uint64_t *spare_bytes;     /* In the query: is told how much it may take only to go faster. */
    uint64_t most_spare_bytes; /* 0 for the usual limit. */
    bool needs_spare_bytes;    /* With few it may fail, so it would rather wait for other jobs. */
    /* Has the method's columns, and holds `rows`. The engine's rows() fills those, and the run
     * tells how many there are; any other job sets table.rows, and its vectors or table.fill. */
    struct table table;
    struct chunk rows;
    struct small_table *small_table; /* See jobs/small_table.h. */
    json_t *explanation;             /* Becomes the result's `plan`. */
    json_t **faulty_node;            /* Takes the user's name for the node that `err` is about. */
};

/* Each function that fails says why in context->err. begin() and describe() are required, and
 * progress() for a job that has slices. */
struct job_driver {
    size_t state_bytes;
    const char *inputs[MAX_INPUTS]; /* The parameters that may be an array or a descriptor. */
    const char *how_to_get_rows;    /* For a request that asks for rows, and has no table. */

    /* On the loop. Sets args.query. */
    bool (*begin)(struct job_context *context);
    /* On a thread of its own, if any of the inputs is given. */
    bool (*read)(struct job_context *context);
    /* If `resolves`: takes what it needs of the graph's ids, labels and weights. */
    bool (*resolve)(struct job_context *context);
    /* On a worker, taking none of the engine's memory. */
    bool (*plan)(struct job_context *context, struct stream *stream);
    /* Once admitted: makes room on the host for what the engine will give. */
    bool (*allocate)(struct job_context *context);
    /* After the engine has failed: puts its error in the user's terms. */
    void (*word_failure)(struct job_context *context);
    /* After each slice but the last. `fraction` is that of the whole job, on all ranks. */
    struct progress (*progress)(const struct job_context *context, const void *run,
                                double fraction);
    /* Takes the results from the run, which is then closed. */
    bool (*conclude)(struct job_context *context, const void *run);
    /* On the loop: the result, without its rows and what all jobs have in common. */
    json_t *(*describe)(const struct job_context *context);
    /* Any thread: frees what the state points to. */
    void (*release)(void *state);

    /* Only for JOB_WITH_LIVE_TOTAL. */
    uint64_t (*live_total)(const void *run);
};

extern const struct job_driver *const job_drivers[JOB_COUNT];
