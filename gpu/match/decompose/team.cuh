/* A team is a block that runs a core's programs, one root after another. All that it knows lies in
 * its shared memory, so it can stop inside a root when a slice ends, and go on in the next. Its
 * first thread decides what comes next, and then all work on that. */
#pragma once

#include "gpu/match/decompose/table.cuh"
#include "gpu/match/portion.cuh"

/* A table goes to the first that has room: shared memory, the team's own part of device memory, or
 * one of a few slabs that can hold any root's tables. */
enum table_place { NEAR, OWN, SLAB, PLACES };

struct core_counters {
    uint32_t tickets, busy_teams;
};

struct core_launch {
    const struct node_view *views;
    const struct core_program *programs;
    const struct segment *segments;
    const uint32_t *labels;
    uint32_t segment_count, vertices;
    struct node_view result; /* With its lists, if it is over edges. */

    struct portion tasks;
    uint32_t task_count, cycles;
    bool resumes;
    struct core_counters *counters;

    uint64_t room[PLACES];
    char *saved, *own, *slabs; /* The first has each team's shared memory between slices. */
    uint32_t *slab_locks, slab_count;
};

enum team_phase { BETWEEN_ROOTS, OPENING, SIZING, PLACING, CLEARING, WORKING };

struct team_level {
    uint128_t factor;       /* Of all that is found under it, so far. */
    uint32_t cursor, first; /* In the table of its vertices; and its first step. */
    uint32_t tops[PLACES];  /* Of the earlier levels' tables, in units of their alignment. */
};

struct alignas(TABLE_ALIGNMENT) core_team {
    struct team_level levels[TERM_VERTICES];
    struct team_table tables[MAX_STEPS];
    uint32_t fixed[TERM_VERTICES], tops[PLACES];
    struct root_task task;
    uint32_t slab; /* One more than the number of the one that it holds, or 0. */
    uint32_t started, attempts;
    uint8_t phase, step_number;
    bool stops, has_worked;

    /* The step in hand. Its x are `items` entries of a list from `first_entry`, or a table's slots.
     * With inner lists they go in chunks, one to a warp. */
    struct core_step step;
    struct bounds outer, inner;
    uint64_t first_entry;
    uint32_t items, chunks, next_chunk;
    uint8_t ends[2];
    uint64_t added; /* To its table; or, in sizing, what might be. */
    uint128_t sum;
};

static inline __device__ struct core_team *own_team()
{
    return dynamic_shared<struct core_team>();
}

static inline __device__ bool time_is_up(const struct core_launch &launch, const struct core_team *team)
{
    return (uint32_t)clock() - team->started >= launch.cycles;
}

struct entries {
    uint64_t first;
    uint32_t length;
};

/* `side` is as a step's inner_order. */
static __forceinline__ __device__ struct entries list_side(const struct node_view &lists,
                                                           uint32_t vertex, int side)
{
    uint64_t first = side > 0 ? lists.middles[vertex] : lists.offsets[vertex];
    return {first, (uint32_t)((side < 0 ? lists.middles[vertex] : lists.offsets[vertex + 1]) - first)};
}

static __forceinline__ __device__ struct entries
within(struct entries list, const uint32_t *ids, const struct reach &reach, struct bounds bounds)
{
    if (reach.before)
        list.length = span_below({ids + list.first, list.length}, bounds.high).length;
    if (reach.after && list.length && ids[list.first] < bounds.low) {
        uint32_t skipped = count_below(ids + list.first, list.length, bounds.low);
        list = {list.first + skipped, list.length - skipped};
    }
    return list;
}
