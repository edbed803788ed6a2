/* What a batch really changes, once repeats and edges that are already as asked have been sifted
 * out. Both directions of an undirected edge are there. */
#pragma once

#include "gpu/graph/adjacency.cuh"

/* The sums wrap, and only their differences have a meaning. */
struct changes {
    const uint64_t *arcs;   /* [count], rising: the source above the target, in 32 bits each. */
    const uint32_t *shifts; /* [count + 1]: inserts less deletes, of the changes before. */
    /* [count]: the target's index in the old list, or where it would go, plus the shift. */
    const uint32_t *places;
    uint32_t count;

    uint64_t inserts, deletes;
    uint64_t renewals; /* Arcs that were deleted and inserted again, and so are no change. */
};

static inline __device__ uint64_t change_arc(uint32_t source, uint32_t target)
{
    return (uint64_t)source << 32 | target;
}

static inline __device__ uint32_t change_source(const struct changes &changes, uint32_t change)
{
    return (uint32_t)(changes.arcs[change] >> 32);
}

static inline __device__ uint32_t change_target(const struct changes &changes, uint32_t change)
{
    return (uint32_t)changes.arcs[change];
}

static inline __device__ bool change_deletes(const struct changes &changes, uint32_t change)
{
    return changes.shifts[change] - changes.shifts[change + 1] == 1;
}

static inline __device__ bool change_inserts(const struct changes &changes, uint32_t change)
{
    return changes.shifts[change + 1] - changes.shifts[change] == 1;
}

/* The first change to this vertex's list or a later one. */
static inline __device__ uint32_t first_change_from(const struct changes &changes, uint32_t vertex)
{
    return count_below(changes.arcs, changes.count, change_arc(vertex, 0));
}

static inline uint64_t arcs_after(const struct adjacency &old, const struct changes &changes)
{
    return old.arcs + changes.inserts - changes.deletes;
}

/* Bounds what either function takes for so many arcs, and what it adds to `kept`. */
uint64_t changes_bytes(uint64_t arcs);

/* `log`, unless it is NULL, gets a log_entry() for each edge of the batch. */
struct changes changes_of_batch(struct gpu_stream *stream, const struct adjacency &old,
                                const struct update_job *job, uint64_t *log, struct arrays *kept);

/* What the changes that led to the directed graph `next` mean for its old undirected index.
 * It sifts up to twice as many arcs as there are changes. */
struct changes changes_without_direction(struct gpu_stream *stream, const struct changes &directed,
                                         const struct adjacency &next,
                                         const struct adjacency &old_undirected,
                                         struct arrays *kept);
