/* A team is a block that runs a core's programs, one root after another. All that it knows lies in
 * its shared memory, so it can stop inside a root when a slice ends, and go on in the next. Its
 * first thread decides what comes next, and then all work on that.
 *
 * The warps of a multiprocessor are all at different places in this code, so it must stay small
 * enough for the instruction cache. That is why few of its loops are unrolled. */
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

    uint32_t most_steps, state_bytes; /* In shared memory, the near tables come after those. */
    uint64_t room[PLACES];
    char *saved, *own, *slabs; /* The first has each team's shared memory between slices. */
    uint32_t *slab_locks, slab_count;
};

/* A step with what it reads. The views' values are the weights of their edges. */
struct alignas(TABLE_ALIGNMENT) bound_step {
    struct node_view outer, inner;
    const uint128_t *weights;
    struct team_table table;
    struct core_step step;
    /* If it fixes a vertex: the entries of its table that have had their turn; the tops of the
     * places after it; and the factor of all that is found at its level. */
    uint32_t cursor, tops[PLACES];
    uint128_t factor;
};

enum team_phase { BETWEEN_ROOTS, OPENING, BINDING, SIZING, PLACING, CLEARING, WORKING };

/* Its program's steps come after it. */
struct alignas(TABLE_ALIGNMENT) core_team {
    uint128_t factor; /* Of all that is found at the level in hand. */
    uint32_t fixed[TERM_VERTICES];
    uint32_t tops[PLACES]; /* In units of the tables' alignment. */
    struct root_task task;
    uint32_t slab; /* One more than the number of the one that it holds, or 0. */
    uint32_t started, attempts, segment;
    uint8_t phase, step_number, chunk_shift;
    bool stops, has_worked;

    uint32_t program, label; /* That which is bound, and what it asks of a root. */
    const uint128_t *root_weights;
    uint64_t times;
    uint16_t further_ends;
    uint8_t ends[2], fixing[TERM_VERTICES]; /* The step that fixes the vertex after each level. */

    /* The step in hand. Its x are `items` entries of a list from `first_entry`, or a table's slots.
     * With inner lists they go in chunks, one to a warp. */
    struct bounds outer, inner;
    uint64_t first_entry;
    uint32_t items, chunks, next_chunk;
    uint32_t added; /* Entries of its table; for a push only whether it has any. */
    uint128_t sum;
};

static __forceinline__ __device__ struct core_team *own_team()
{
    return dynamic_shared<struct core_team>();
}

static __forceinline__ __device__ struct bound_step *step_at(uint32_t number)
{
    return (struct bound_step *)(own_team() + 1) + number;
}

static __forceinline__ __device__ bool time_is_up(const struct core_launch &launch)
{
    return (uint32_t)clock() - own_team()->started >= launch.cycles;
}

struct entries {
    uint64_t first;
    uint32_t length;
};

/* `side` is as a step's inner_order. */
static __forceinline__ __device__ struct entries list_side(const struct node_view &lists,
                                                           uint32_t vertex, int side)
{
    uint64_t first = __ldg((side > 0 ? lists.middles : lists.offsets) + vertex);
    uint64_t end = __ldg((side < 0 ? lists.middles : lists.offsets + 1) + vertex);
    return {first, (uint32_t)(end - first)};
}

/* Cuts off most of what lies outside the bounds. A few entries take less time to pass over than to
 * search. The bounds must not be empty. */
static __forceinline__ __device__ struct entries
roughly_within(struct entries list, const uint32_t *ids, struct bounds bounds, uint32_t vertices)
{
    const uint32_t few = 24;
    const uint32_t *from = ids + list.first;
    uint32_t ends[] = {0, list.length};
#pragma unroll
    for (int side = 0; side < 2; side++) {
        uint32_t bound = side ? bounds.high : bounds.low, low = ends[0], high = ends[1];
        if (high - low <= few || bound == (side ? vertices : 0) ||
            (__ldg(from + (side ? high - 1 : low)) < bound) == side)
            continue;
#pragma unroll 1
        while (high - low > few) {
            uint32_t third = (high - low) / 3, near = low + third, far = high - third;
            bool is_past_near = __ldg(from + near) < bound, is_past_far = __ldg(from + far) < bound;
            low = is_past_far ? far : is_past_near ? near : low;
            high = is_past_far ? high : is_past_near ? far : near;
        }
        ends[side] = side ? high : low;
    }
    return {list.first + ends[0], ends[1] - ends[0]};
}
