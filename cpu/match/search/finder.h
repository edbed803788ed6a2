/* One worker's partial match, and the candidates for extending it.
 *
 * Candidates come a window at a time: those in a range of vertex numbers, which is cut short where
 * a buffer would fill. So neither memory nor the length of a step depends on the largest degree.
 * Each set keeps its last window until a level that it depends on changes, which moves
 * intersections out of the inner loops and lets later sets start from earlier ones. */
#pragma once

#include "cpu/match/search/program.h"
#include "cpu/sets/kernels.h"

/* Every candidate from the number asked for up to `end`. `distinct` has not been applied. */
struct window {
    struct span ids;
    uint32_t end;
};

struct kept_window {
    struct window window;
    uint32_t begin;
    uint64_t stamp; /* Of the levels that it was found for. */
    uint32_t *buffer;
};

struct finder {
    const struct program *program;
    const struct set_kernels *kernels;
    uint64_t steps; /* Work done; the owner may reset it. */

    uint32_t vertex_at[MAX_PATTERN_VERTICES];
    /* stamps[n] changes whenever one of the first n levels has, and is never 0. */
    uint64_t stamps[MAX_PATTERN_VERTICES + 1], clock;

    struct kept_window kept[MOST_SETS];
    uint32_t capacity;
    uint32_t *spare_buffer;
};

/* The ids of `space` that a finder needs, in whole cache lines. */
uint64_t finder_space(int sets, uint32_t capacity);
void finder_init(struct finder *finder, const struct program *program,
                 const struct set_kernels *kernels, uint32_t capacity, uint32_t *space);

/* The deeper levels must be assigned again before a set that depends on them is used. */
static inline void finder_assign(struct finder *finder, int level, uint32_t vertex)
{
    finder->vertex_at[level] = vertex;
    finder->stamps[level + 1] = ++finder->clock;
}

static inline uint32_t finder_lowest(const struct finder *finder, uint64_t levels, uint32_t ceiling)
{
    for (; levels; levels &= levels - 1)
        ceiling = smaller(ceiling, finder->vertex_at[__builtin_ctzll(levels)]);
    return ceiling;
}

/* All of the set's candidates have lower numbers than this. */
static inline uint32_t finder_limit(const struct finder *finder, int set)
{
    const struct set_recipe *recipe = &finder->program->sets[set];
    return finder_lowest(finder, recipe->below, recipe->degree_limit);
}

/* Requires begin < limit <= finder_limit(). The window ends after `begin` and no later than
 * `limit`. Its ids last until the next call for the same set. */
struct window finder_window(struct finder *finder, int set, uint32_t begin, uint32_t limit);
