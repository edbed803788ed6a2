/* Indexes that a version has from earlier ones, and a log of the edges that batches have named
 * since. A job can bring such an index up to date in far less time than it takes to build one.
 *
 * All of it is one index of the version, so it is counted and freed like any other. It holds no
 * earlier version's lists, and an index is let go once too many edges have been logged for it. */
#pragma once

#include "gpu/memory/index.cuh"

struct inheritance;

/* An entry of the log: an edge, and whether it was there before its batch. An undirected edge has
 * its lower end first. */
enum { LOGGED_VERTEX_BITS = 31 };

static inline __device__ uint64_t log_entry(uint32_t source, uint32_t target, bool was_there)
{
    return ((uint64_t)source << LOGGED_VERTEX_BITS | target) << 1 | was_there;
}

struct edge_log {
    const uint64_t *entries; /* In the order of the batches. */
    uint32_t length;
};

/* The most edges that may have been logged for an index of this graph. */
uint64_t most_logged_edges(const struct tuning *tuning, const struct graph *graph);
/* No index that the graph has inherited has a longer log. Never blocks. */
uint64_t logged_edges(const struct graph *graph);

/* ---- For an update */

uint64_t inheritance_bytes(const struct tuning *tuning, const struct graph *old, uint64_t edges);
/* What the version after `old` inherits, or NULL for nothing. The caller fills in the log's last
 * `edges` entries, at `*entries`. */
struct inheritance *inheritance_begin(struct gpu_stream *stream, const struct graph *old,
                                      uint64_t edges, uint64_t **entries);
/* Gives it to `next`, or frees it if that is NULL. Accepts NULL. The stream must be idle. */
void inheritance_end(struct gpu_stream *stream, struct inheritance *inheritance,
                     struct graph *next);

/* ---- For a job */

/* A counted reference to an inherited index. It is zeroed if there is none. */
struct inherited {
    struct gpu_index_head *index, *log_owner;
    struct edge_log log;
    uint64_t age; /* In versions. Indexes of one age were built for the same one. */
};

struct inherited inherited_get(const struct graph *graph, const struct index_type *type,
                               int parameter);
/* Waits for the stream, and leaves a zeroed value. */
void inherited_release(struct gpu_stream *stream, struct inherited *inherited);
/* The graph gives up the index, if it has inherited one. */
void inherited_drop(struct gpu_stream *stream, struct graph *graph, const struct index_type *type,
                    int parameter);

template <class View> static const View *inherited_view(const struct inherited &inherited)
{
    return inherited.index ? &((const struct gpu_index<View> *)inherited.index)->view : NULL;
}
