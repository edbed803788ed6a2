/* The net changes between an inherited index and its graph, and the copy that applies them to one
 * of its arrays. These changes have no `places` and no totals. Beside inserts and deletes they may
 * hold renewals: arcs that were there and still are, though perhaps with another weight. */
#pragma once

#include "gpu/update/changes.cuh"
#include "gpu/update/inheritance.cuh"

/* Bounds changes_since(), one function that rearranges its result, and a position for each arc. */
uint64_t changes_since_bytes(uint64_t logged_edges);

/* One for each edge, as the log has it. */
struct changes changes_since(struct gpu_stream *stream, const struct adjacency &graph,
                             struct edge_log log, struct arrays *kept);

/* These two rearrange those, and drop the renewals. The first is for lists of the arcs that come
 * into each vertex, renumbered; the second for the lists without direction. */
struct changes changes_to_in_arcs(struct gpu_stream *stream, const struct adjacency &graph,
                                  const struct changes &edges, const uint32_t *number_of,
                                  struct arrays *kept);
struct changes changes_to_undirected(struct gpu_stream *stream, const struct adjacency &graph,
                                     const struct changes &edges, struct arrays *kept);

/* An array with an item for each arc, in the order of the changes. */
template <class T> struct splice {
    const T *old;
    T *next;
    uint64_t length;           /* Of `next`. */
    const uint64_t *positions; /* Where each change's arc is in `next`, or would be. */
};

/* Copies the items that stay. Those of inserted arcs are left for the caller to write. since.cu
 * lists the types that there is code for. */
template <class T>
void splice_items(struct gpu_stream *stream, const struct changes &changes,
                  struct splice<T> splice);

/* How far the changes before this one have moved an item. */
static inline __device__ int64_t shift_before(const struct changes &changes, uint32_t change)
{
    return (int32_t)changes.shifts[change];
}
