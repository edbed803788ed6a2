/* How an engine runs a job that only reads a graph. The engines, the out-of-core layer, the cluster
 * and the server know every job by this interface alone. */
#pragma once

#include "runtime/chunk.h"

struct engine;
struct graph;
struct stream;

enum { MAX_QUERY_BYTES = 16 << 10, PIECE_WORDS = 78 };

struct job_args {
    int job;             /* An enum job_id. */
    struct graph *graph; /* NULL if the job brings its own input. */
    /* The job's own struct. It and all that it points to must outlive the run. A zeroed one is the
     * job's plainest query, and is valid for estimates. */
    void *query;
    bool needs_resident_graph; /* Even if the job has an out-of-core implementation. */
    bool is_out_of_core;       /* Set by graph/out_of_core/, for a struct out_of_core_graph. */

    bool may_be_short;     /* However large the graph. */
    uint32_t listed_width; /* For a listing, its columns, which are all vertices. Otherwise 0. */
    uint64_t wanted_rows;  /* Of a listing: about how many will be taken, or UINT64_MAX. */
};

/* A job under way. Each job's own run has it as the first member. A run that is split among ranks
 * starts finished, and is given pieces. */
struct run {
    const struct job_impl *impl;
    bool finished;
    double progress;         /* From 0 to 1, and a guess. If split, of the last piece taken. */
    uint64_t total_rows;     /* Of its table, if rows() gives that. */
    bool has_unsettled_rows; /* Until settle(), total_rows is only a bound. */
    uint64_t fingerprint;    /* If distributed. Runs can work together only if they agree on it. */

    /* For layers that stand between the caller and the engine. */
    struct run *inner; /* If this one only stands for another, which has the results. */
    void *context;     /* Of whoever has replaced `impl`. */
};

/* A part of a split job, which one rank can hand to another. It is plain data, and means the same
 * to every run with the same fingerprint. For any `parts`, the pieces with each `part` below it and
 * a zeroed `detail` make up the whole job. With `parts` 0 it is no piece. */
struct job_piece {
    uint32_t part, parts;
    uint32_t detail[PIECE_WORDS]; /* The job's own: what a split has left of the part. */
};

/* Bounds what a job can add to the engine's memory in use, with the indexes that the graph lacks.
 * Any thread; it never blocks. */
typedef uint64_t job_cost(struct engine *engine, const struct job_args *args);

struct job_impl {
    job_cost *bytes;
    /* A job that takes time linear in its input is this one call, and needs none of the rest. Its
     * results go to its query. */
    bool (*compute)(struct stream *stream, const struct job_args *args, struct error *err);

    /* Gets the indexes. */
    struct run *(*open)(struct stream *stream, const struct job_args *args, struct error *err);
    /* One slice of a few milliseconds, on a run that is not finished. A listing appends to `rows`,
     * which must not be full; otherwise that is NULL. In lockstep it is exactly one round, on every
     * rank together. */
    bool (*step)(struct stream *stream, struct run *run, struct chunk *rows, struct error *err);
    /* For a table, once finished: fills in the rows that `rows` names, at least one. */
    bool (*rows)(struct stream *stream, struct run *run, struct chunk *rows, struct error *err);
    /* At any time between slices. */
    void (*close)(struct stream *stream, struct run *run);

    /* For a job that can be split. Gives a finished run more to do, which adds to its results. */
    bool (*take)(struct stream *stream, struct run *run, const struct job_piece *piece,
                 struct error *err);
    /* Between slices: moves about half of what remains to `piece`, or else sets it to no piece. */
    bool (*split)(struct stream *stream, struct run *run, struct job_piece *piece,
                  struct error *err);
    /* On every rank together, once all pieces are done: leaves the whole table with rank 0. */
    bool (*merge)(struct stream *stream, struct run *run, struct error *err);

    /* Once finished, for a run that has unsettled rows: counts them. */
    bool (*settle)(struct stream *stream, struct run *run, struct error *err);
};

/* One job on one engine. Either may be NULL. */
struct job_impls {
    const struct job_impl *resident, *out_of_core;
};

/* The job's own run. */
static inline void *run_results(struct run *run)
{
    return run->inner ? run->inner : run;
}

/* Accepts NULL. */
static inline void run_close(struct stream *stream, struct run *run)
{
    if (run && run->impl->close)
        run->impl->close(stream, run);
}

/* Gives `args` the plainest query of `job`. Only a job that has no compute() can run with it. */
static inline struct job_args job_args_plainest(int job, struct graph *graph)
{
    static const uint64_t zeros[MAX_QUERY_BYTES / sizeof(uint64_t)] = {0};
    struct job_args args = {job, graph, (void *)zeros};
    return args;
}
