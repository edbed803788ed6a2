/* What the server asks of the GPU or the CPU.
 *
 * Work runs on a stream: a CUDA stream, or a thread and its helpers. One thread uses a stream at a
 * time, and a call returns only when its work has ended, so a job may move to another stream
 * between calls. A long call polls `stream->control` and fails with its reason when the job is
 * stopped. Everything a call allocates on the engine is counted in its budget and with
 * control_hold(). */
#pragma once

#include "runtime/control.h"
#include "runtime/job.h"
#include "runtime/peers.h"

/* See graph/model.h. */
struct edge_list;
struct generator;
struct graph_image;
struct row_work;
struct update_cost;
struct update_job;

/* Engines embed these two as the first member of their own structs. */

struct engine {
    const struct engine_ops *ops;
    const struct job_impls *jobs; /* [job_count], in the order of jobs/table.h. */
    int job_count;
    const char *name;      /* "gpu" or "cpu". */
    char device[256];      /* The card's name, or the threads and vector instructions in use. */
    uint64_t device_bytes; /* All the memory that the device has. */
    int default_streams;
    const struct out_of_core_ops *out_of_core; /* Or NULL. See graph/out_of_core/graph.h. */
    const struct cluster_view *cluster; /* NULL unless it has ranks: runtime/cluster_view.h. */
    struct engine *wrapped;             /* If not NULL, the graphs and indexes are that one's. */
};

struct stream {
    struct engine *engine;
    struct control *control; /* Of the job being served; the caller sets it before each call. */
    struct peers *peers;     /* Likewise, for the calls of a distributed job that need them. */
};

/* Bytes are stranded if they are free, but in a unit of memory that others keep in use. */
struct engine_memory {
    uint64_t used;     /* Handed out. */
    uint64_t reserved; /* Taken from the device or the system; at least `used`. */
    uint64_t stranded;
    uint64_t budget;
    uint64_t peak;   /* The most that `used` has been. */
    uint64_t blocks; /* Allocations now live. */

    /* What holds the lists that updates have changed. All that it reserves counts as `used`. */
    uint64_t heap_used, heap_reserved, heap_stranded;
};

/* A *_bytes function bounds what the call or job can add to `used` at any moment. Those, `memory`
 * and `healthy` never block, and may be called on any thread. */
struct engine_ops {
    /* After every graph and stream is gone. */
    void (*close)(struct engine *engine);
    struct engine_memory (*memory)(struct engine *engine);
    /* False for good once a device fault has made every job fail. */
    bool (*healthy)(struct engine *engine);
    /* Gives back to the system the memory that has lain idle since the previous call. It also
     * asks after the device, so that `healthy` is true of an idle one. */
    void (*trim)(struct stream *stream);

    struct stream *(*stream_open)(struct engine *engine, struct error *err);
    void (*stream_close)(struct stream *stream);

    uint64_t (*build_bytes)(struct engine *engine, const struct edge_list *edges);
    struct graph *(*build)(struct stream *stream, const struct edge_list *edges, struct error *err);
    /* The same, after the work that graph/rows.h describes. They are NULL in an engine that would
     * be no faster at it than the readers, and the bound is UINT64_MAX for rows that it declines.
     */
    uint64_t (*build_rows_bytes)(struct engine *engine, const struct edge_list *edges,
                                 const struct row_work *work);
    struct graph *(*build_rows)(struct stream *stream, const struct edge_list *edges,
                                struct row_work *work, struct error *err);
    uint64_t (*generate_bytes)(struct engine *engine, const struct generator *generator);
    struct graph *(*generate)(struct stream *stream, const struct generator *generator,
                              struct error *err);
    /* With its indexes. Any thread, once no job uses the graph; it may wait for the device.
     * Versions can go in any order, and each gives back at once what no other shares. */
    void (*graph_free)(struct engine *engine, struct graph *graph);

    /* A copy on the host, counted in `budget`. It takes none of the engine's memory. */
    struct graph_image *(*to_image)(struct stream *stream, const struct graph *graph,
                                    struct budget *budget, struct error *err);
    uint64_t (*from_image_bytes)(struct engine *engine, const struct graph_image *image);
    struct graph *(*from_image)(struct stream *stream, const struct graph_image *image,
                                struct error *err);

    /* Reads only the counts of the job's lists. */
    struct update_cost (*update_bytes)(struct engine *engine, struct graph *graph,
                                       const struct update_job *job);
    /* The next version. `graph` stays as it is, whatever happens, and may be updated again. */
    struct graph *(*update)(struct stream *stream, struct graph *graph, struct update_job *job,
                            struct error *err);

    /* Every job of jobs/table.h, as bytes() and open() of struct job_impl. */
    job_cost *job_bytes;
    struct run *(*job_open)(struct stream *stream, const struct job_args *args, struct error *err);
};

/* Those last two, for an engine that takes each job straight from its `jobs`. A job that is not
 * there costs nothing, and is refused when it is opened. */
uint64_t engine_job_bytes(struct engine *engine, const struct job_args *args);
struct run *engine_job_open(struct stream *stream, const struct job_args *args, struct error *err);

static inline uint64_t job_bytes(struct engine *engine, const struct job_args *args)
{
    return engine->ops->job_bytes(engine, args);
}

static inline struct run *job_open(struct stream *stream, const struct job_args *args,
                                   struct error *err)
{
    return stream->engine->ops->job_open(stream, args, err);
}
