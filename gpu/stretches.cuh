/* Lists laid end to end and cut into equal spans. So a hub's list is split among many groups
 * of lanes, and many short lists go to one. */
#pragma once

#include "gpu/kernel.cuh"

/* Lanes for a group that works through lists of this length. More would idle; fewer would scatter
 * their loads. */
static inline __host__ __device__ uint32_t lanes_for_length(uint64_t length)
{
    const uint64_t items_per_lane = 4;
    uint32_t lanes = 1;
    while (lanes < WARP_THREADS && 2 * lanes * items_per_lane <= length)
        lanes *= 2;
    return lanes;
}

/* Calls visit(list, first, end) with the stretch of each list that lies in [position, end). List i
 * starts at starts[i], and the last ends at starts[lists]. */
template <class Visit>
static __forceinline__ __device__ void for_each_stretch(const uint64_t *starts, uint32_t lists,
                                                        uint64_t position, uint64_t end,
                                                        Visit visit)
{
    if (position >= end)
        return;
    for (uint32_t list = row_of(starts, lists, position);;) {
        uint64_t start = starts[list], stop = smaller(starts[list + 1], end);
        visit(list, (uint32_t)(position - start), (uint32_t)(stop - start));
        if ((position = stop) == end)
            return;
        list = row_after(starts, lists, list + 1, position);
    }
}
