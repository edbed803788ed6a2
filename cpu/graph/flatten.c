#include "cpu/graph/flatten.h"

#include "cpu/runtime/team.h"

#include <string.h>

struct flattening {
    const struct adjacency *lists;
    struct csr flat;
};

static void note_lengths(void *context, struct team_range vertices)
{
    const struct flattening *flattening = context;
    for (uint32_t vertex = vertices.begin; vertex < vertices.end; vertex++)
        flattening->flat.offsets[vertex] = adjacency_list(flattening->lists, vertex).length;
}

bool flatten_lengths(struct call *call, const struct adjacency *lists, uint64_t *lengths,
                     uint32_t vertices)
{
    struct flattening flattening = {.lists = lists};
    flattening.flat.offsets = lengths;
    return team_for(call, vertices, note_lengths, &flattening);
}

static void copy_lists(void *context, struct team_range vertices)
{
    const struct flattening *flattening = context;
    const struct csr *flat = &flattening->flat;
    for (uint32_t vertex = vertices.begin; vertex < vertices.end; vertex++) {
        struct span list = adjacency_list(flattening->lists, vertex);
        memcpy(flat->targets + flat->offsets[vertex], list.ids, list.length * sizeof *list.ids);
    }
}

bool flatten_targets(struct call *call, const struct adjacency *lists, const struct csr *flat)
{
    struct flattening flattening = {lists, *flat};
    return team_for_lists(call, flat->offsets, flat->vertices, copy_lists, &flattening);
}

struct csr flat_copy(struct call *call, struct arrays *arrays, const struct adjacency *lists)
{
    struct csr flat;
    bool ok = csr_add_offsets(call, arrays, &flat, lists->vertices) &&
              flatten_lengths(call, lists, flat.offsets, flat.vertices) &&
              csr_add_targets(call, arrays, &flat) && flatten_targets(call, lists, &flat);
    return ok ? flat : adjacency_sizes(lists);
}

static bool is_flat(const struct adjacency *lists)
{
    return !lists->changed.root && lists->vertices == lists->flat.vertices;
}

uint64_t flattened_bytes(const struct adjacency *lists)
{
    return is_flat(lists) ? 0 : csr_bytes(lists->vertices, lists->arcs);
}

struct csr flattened(struct call *call, struct arrays *scratch, const struct adjacency *lists)
{
    return is_flat(lists) ? lists->flat : flat_copy(call, scratch, lists);
}
