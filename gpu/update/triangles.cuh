/* The triangles that some changes end and begin, from the new lists at their edges alone. */
#pragma once

#include "gpu/slice.cuh"
#include "gpu/update/changes.cuh"

struct changed_triangles {
    struct adjacency next;
    struct changes changes;
    const uint64_t *starts; /* [changes + 1]: where each has its lookups. */
    uint64_t *lost;         /* On the card: the ended triangles that have been found so far. */
    uint64_t lookups, tasks;
};

uint64_t changed_triangles_bytes(uint64_t changes);

/* For the inserts and deletes that led to the undirected lists `next`. */
struct changed_triangles changed_triangles_plan(struct gpu_stream *stream,
                                                const struct adjacency &next,
                                                const struct changes &changes, struct arrays *kept);
/* One slice of the tasks. It finds the triangles begun less those ended, modulo 2^64. */
struct slice_result changed_triangles_run(struct gpu_stream *stream,
                                          const struct changed_triangles &changed, uint64_t first,
                                          uint64_t end);
