/* The sources of a whole frontier, laid end to end and shared out in equal spans. So a hub's list
 * is split among many groups of lanes, and many short lists go to one. */
#pragma once

#include "gpu/match/search/candidates.cuh"

struct sources {
    uint64_t *starts; /* [count + 1]: first the lengths, and then their running sum. */
    uint32_t *origins;
    uint32_t count;
};

/* Lanes for a group, by the mean length of the sources. */
static inline uint32_t lanes_for_sources(uint64_t candidates, uint64_t sources)
{
    const uint64_t candidates_per_lane = 4;
    uint32_t lanes = 1;
    while (lanes < WARP_THREADS && 2 * lanes * candidates_per_lane * sources <= candidates)
        lanes *= 2;
    return lanes;
}

/* Calls visit(source, first, end) with the stretch of each source that lies in [position, end). */
template <class Visit>
static __forceinline__ __device__ void
for_each_stretch(const struct sources &sources, uint64_t position, uint64_t end, Visit visit)
{
    if (position >= end)
        return;
    for (uint32_t source = row_of(sources.starts, sources.count, position);;) {
        uint64_t start = sources.starts[source], stop = smaller(sources.starts[source + 1], end);
        visit(source, (uint32_t)(position - start), (uint32_t)(stop - start));
        if ((position = stop) == end)
            return;
        source = row_after(sources.starts, sources.count, source + 1, position);
    }
}
