#include "cpu/graph/flatten.h"

#include "cpu/runtime/team.h"

#include <string.h>

struct flattening {
    const struct adjacency *adjacency;
    struct csr flat;
};

static void note_lengths(void *context, struct team_range vertices)
{
    const struct flattening *flattening = context;
    for (uint32_t vertex = vertices.begin; vertex < vertices.end; vertex++)
        flattening->flat.offsets[vertex] = adjacency_list(flattening->adjacency, vertex).length;
}

bool flatten_lengths(struct call *call, const struct adjacency *adjacency, uint64_t *lengths,
                     uint32_t vertices)
{
    struct flattening flattening = {.adjacency = adjacency};
    flattening.flat.offsets = lengths;
    return team_for(call, vertices, note_lengths, &flattening);
}

static void copy_lists(void *context, struct team_range vertices)
{
    const struct flattening *flattening = context;
    const struct csr *flat = &flattening->flat;
    for (uint32_t vertex = vertices.begin; vertex < vertices.end; vertex++) {
        struct span list = adjacency_list(flattening->adjacency, vertex);
        memcpy(flat->targets + flat->offsets[vertex], list.ids, list.length * sizeof *list.ids);
    }
}

bool flatten_targets(struct call *call, const struct adjacency *adjacency, const struct csr *flat)
{
    struct flattening flattening = {adjacency, *flat};
    return team_for_lists(call, flat->offsets, flat->vertices, copy_lists, &flattening);
}

struct csr flat_copy(struct call *call, struct arrays *arrays, const struct adjacency *adjacency)
{
    struct csr flat;
    bool ok = csr_add_offsets(call, arrays, &flat, adjacency->vertices) &&
              flatten_lengths(call, adjacency, flat.offsets, flat.vertices) &&
              csr_add_targets(call, arrays, &flat) && flatten_targets(call, adjacency, &flat);
    return ok ? flat : adjacency_sizes(adjacency);
}

static bool is_flat(const struct adjacency *adjacency)
{
    return !adjacency->changed.root && adjacency->vertices == adjacency->flat.vertices;
}

uint64_t flattened_bytes(const struct adjacency *adjacency)
{
    return is_flat(adjacency) ? 0 : csr_bytes(adjacency->vertices, adjacency->arcs);
}

struct csr flattened(struct call *call, struct arrays *scratch, const struct adjacency *adjacency)
{
    return is_flat(adjacency) ? adjacency->flat : flat_copy(call, scratch, adjacency);
}
