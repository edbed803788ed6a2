#include "cpu/graph/adjacency.h"

#include "cpu/sort/offsets.h"

uint64_t adjacency_bytes(uint32_t vertices, uint64_t arcs)
{
    return array_bytes((uint64_t)vertices + 1, sizeof(uint64_t)) +
           array_bytes(arcs, sizeof(uint32_t));
}

bool adjacency_add_offsets(struct call *call, struct arrays *arrays, struct adjacency *adjacency,
                           uint32_t vertices)
{
    *adjacency = (struct adjacency){.vertices = vertices};
    adjacency->offsets = arrays_add(call, arrays, (uint64_t)vertices + 1, sizeof(uint64_t));
    return !call->failed;
}

bool adjacency_add_targets(struct call *call, struct arrays *arrays, struct adjacency *adjacency)
{
    if (!offsets_from_lengths(call, adjacency->offsets, adjacency->vertices, &adjacency->longest))
        return false;
    adjacency->arcs = adjacency->offsets[adjacency->vertices];
    adjacency->targets = arrays_add(call, arrays, adjacency->arcs, sizeof(uint32_t));
    return !call->failed;
}
