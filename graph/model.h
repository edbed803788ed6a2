/* What the server asks of the GPU or the CPU.
 *
 * Work runs on a stream: a CUDA stream, or a thread and its helpers. One thread uses a stream at a
 * time, and a call returns only when its work has ended, so a job may move to another stream
 * between calls. A long call polls `stream->control` and fails with its reason when the job is
 * stopped. Everything a call allocates on the engine is counted in its budget and with
 * control_hold(). */
#pragma once

#include "graph/edges.h"
#include "graph/generator.h"
#include "graph/image.h"
#include "graph/indexes.h"
#include "graph/update.h"
#include "jobs/match/match.h"
#include "jobs/pagerank/pagerank.h"
#include "jobs/rank_list/rank_list.h"
#include "jobs/sort/sort.h"
#include "jobs/triangles/triangles.h"
#include "runtime/control.h"
#include "runtime/peers.h"

/* Engines embed these three as the first member of their own structs. */

struct engine {
    const struct engine_ops *ops;
    const char *name;      /* "gpu" or "cpu". */
    char device[256];      /* The card's name, or the threads and vector instructions in use. */
    uint64_t device_bytes; /* All the memory that the device has. */
    int default_streams;
    const struct out_of_core_ops
        *out_of_core; /* For graphs that stay in host memory: graph/out_of_core/graph.h. */
    const struct cluster_view *cluster; /* NULL unless it has ranks: runtime/cluster_view.h. */
    struct engine *wrapped;             /* If not NULL, the graphs and indexes are that one's. */
};

struct stream {
    struct engine *engine;
    struct control *control; /* Of the job being served; the caller sets it before each call. */
    struct peers *peers;     /* Likewise, for the calls of a shared job that need them. */
};

/* One version of a simple graph: immutable, so any number of jobs may read it at once. */
struct graph {
    uint32_t vertices;
    uint64_t edges; /* An undirected edge counts once. */
    bool directed;
    uint64_t loops_dropped, repeats_merged;
    bool
        is_updated; /* It came from update(), so a pinned match makes do with the indexes it has. */
    bool is_out_of_core; /* It is a struct out_of_core_graph. */
    uint64_t bytes;      /* Of the engine's budget, without indexes. Versions may share them. */
    struct indexes indexes;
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
    uint64_t (*generate_bytes)(struct engine *engine, const struct generator *generator);
    struct graph *(*generate)(struct stream *stream, const struct generator *generator,
                              struct error *err);
    /* With its indexes. Any thread, once no job uses the graph; it may wait for the device.
     * Versions can go in any order, and each gives back at once what no other shares. */
    void (*graph_free)(struct engine *engine, struct graph *graph);
    /* Fills edges[graph->edges], sorted, an undirected edge with its lower end first. It takes
     * none of the engine's memory. */
    bool (*graph_edges)(struct stream *stream, const struct graph *graph, struct edge *edges,
                        struct error *err);

    /* A copy on the host, counted in `budget`. It takes none of the engine's memory. */
    struct graph_image *(*to_image)(struct stream *stream, const struct graph *graph,
                                    struct budget *budget, struct error *err);
    uint64_t (*restore_bytes)(struct engine *engine, const struct graph_image *image);
    struct graph *(*restore)(struct stream *stream, const struct graph_image *image,
                             struct error *err);

    /* Reads only the counts of the job's lists. */
    struct update_cost (*update_bytes)(struct engine *engine, struct graph *graph,
                                       const struct update_job *job);
    /* The next version. `graph` stays as it is, whatever happens, and may be updated again. */
    struct graph *(*update)(struct stream *stream, struct graph *graph, struct update_job *job,
                            struct error *err);

    /* Counts the indexes that the query needs unless the graph has them already. */
    uint64_t (*triangles_bytes)(struct engine *engine, struct graph *graph,
                                const struct triangle_query *query);
    /* Gets the indexes, settles the automatic choices and divides the work into units. */
    struct triangle_run *(*triangles_prepare)(struct stream *stream, struct graph *graph,
                                              const struct triangle_query *query,
                                              struct error *err);
    /* One slice: does units from `*next` on, for a few milliseconds but at least one, never past
     * `end`, and advances `*next`. Requires *next < end <= run->units. */
    bool (*triangles_run)(struct stream *stream, struct triangle_run *run, uint64_t *next,
                          uint64_t end, struct error *err);
    /* For a shared table, on every rank together once each unit has run on one of them: leaves the
     * counts of all with rank 0, whose `triangles` the caller sets to the total. */
    bool (*triangles_merge)(struct stream *stream, struct triangle_run *run, struct error *err);
    /* Once, after every unit has run. Fills the arrays that the caller has put in `rows`. */
    bool (*triangles_rows)(struct stream *stream, struct triangle_run *run,
                           struct triangle_rows *rows, struct error *err);
    void (*triangles_free)(struct stream *stream, struct triangle_run *run);

    uint64_t (*match_bytes)(struct engine *engine, struct graph *graph,
                            const struct match_query *query);
    /* Gets the indexes. What `query` points to must outlive the run. */
    struct match_run *(*match_prepare)(struct stream *stream, struct graph *graph,
                                       const struct match_query *query, struct error *err);
    /* One slice of a few milliseconds, however deep the search. Requires !run->finished. For a
     * listing it appends to `rows`, which must not be full; otherwise `rows` is NULL. */
    bool (*match_run)(struct stream *stream, struct match_run *run, struct match_rows *rows,
                      struct error *err);
    /* For a shared run that is finished: gives it more to do. Its totals go on from where they are.
     */
    bool (*match_take)(struct stream *stream, struct match_run *run,
                       const struct match_piece *piece, struct error *err);
    /* For a shared run between slices: moves about half of what remains, or as much as one piece
     * can hold, to `piece`. Sets piece->parts to 0 if it has nothing to spare just now. */
    bool (*match_split)(struct stream *stream, struct match_run *run, struct match_piece *piece,
                        struct error *err);
    /* At any time between slices. */
    void (*match_free)(struct stream *stream, struct match_run *run);

    uint64_t (*pagerank_bytes)(struct engine *engine, struct graph *graph,
                               const struct pagerank_query *query);
    /* Gets the indexes and sets the starting scores. */
    struct pagerank_run *(*pagerank_prepare)(struct stream *stream, struct graph *graph,
                                             const struct pagerank_query *query, struct error *err);
    /* One slice: a few milliseconds of iterations, or of one. Requires !run->finished. For a
     * shared run it is exactly one, on every rank together, and leaves all with the same scores. */
    bool (*pagerank_run)(struct stream *stream, struct pagerank_run *run, struct error *err);
    /* Once it has finished. Fills the arrays that the caller has put in `rows`. */
    bool (*pagerank_rows)(struct stream *stream, struct pagerank_run *run,
                          struct pagerank_rows *rows, struct error *err);
    void (*pagerank_free)(struct stream *stream, struct pagerank_run *run);

    /* These take time linear in their input, so each is one call. The *_bytes functions read none
     * of the job's arrays, only whether `order` is NULL. */
    uint64_t (*sort_bytes)(struct engine *engine, const struct sort_job *job);
    bool (*sort)(struct stream *stream, struct sort_job *job, struct error *err);
    uint64_t (*rank_lists_bytes)(struct engine *engine, const struct list_job *job);
    bool (*rank_lists)(struct stream *stream, struct list_job *job, struct error *err);
    uint64_t (*rank_tree_bytes)(struct engine *engine, struct graph *graph); /* For any places. */
    bool (*rank_tree)(struct stream *stream, struct graph *graph, struct tree_job *job,
                      struct error *err);
};
