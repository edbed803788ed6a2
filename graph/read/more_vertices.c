#include "graph/read/more_vertices.h"

#include "graph/counted.h"
#include "graph/ids_table.h"
#include "graph/read/dictionary.h"
#include "graph/read/steps.h"

#include <string.h>

/* Goes through the old ids and the new ones together, in order. */
struct merge {
    const struct read_result *graph;
    const struct newcomers *newcomers;
    uint32_t old_taken, new_taken;
};

static struct id merge_next(struct merge *merge)
{
    const struct newcomers *newcomers = merge->newcomers;
    if (merge->new_taken < newcomers->count) {
        struct id id = ids_get(newcomers->from, newcomers->chosen[merge->new_taken]);
        if (merge->old_taken == merge->graph->edges.vertices ||
            id_compare(id, ids_get(merge->graph->ids, merge->old_taken)) < 0) {
            merge->new_taken++;
            return id;
        }
    }
    return ids_get(merge->graph->ids, merge->old_taken++);
}

static bool size_ids(struct merge merge, uint32_t count, struct ids *ids, struct budget *budget,
                     const struct control *control, struct error *err)
{
    size_t name_bytes = 0;
    bool has_gap = false;
    for (uint32_t vertex = 0; vertex < count; vertex++) {
        if (!check_now_and_then(control, vertex, err))
            return false;
        struct id id = merge_next(&merge);
        if (id.name) {
            ids->name_count++;
            name_bytes += id.length;
            ids->longest_name = id.length > ids->longest_name ? id.length : ids->longest_name;
        } else {
            ids->first = ids->integer_count++ ? ids->first : id.integer;
            has_gap |= (uint64_t)id.integer - (uint64_t)ids->first != vertex;
        }
    }
    if (has_gap &&
        !(ids->integers = counted_alloc(budget, ids->integer_count * sizeof(int64_t), err)))
        return false;
    if (ids->name_count == 0)
        return true;
    ids->name_starts = counted_alloc(budget, (ids->name_count + 1) * sizeof(uint64_t), err);
    return ids->name_starts && (ids->names = counted_alloc(budget, name_bytes, err));
}

struct renumbering {
    const struct edge_list *edges;
    uint32_t *moved_to; /* [old vertices] */
};

static bool fill_ids(struct merge merge, struct ids *ids, struct renumbering *renumbering,
                     const struct control *control, struct error *err)
{
    for (uint32_t vertex = 0; vertex < ids->integer_count + ids->name_count; vertex++) {
        if (!check_now_and_then(control, vertex, err))
            return false;
        uint32_t old = merge.old_taken;
        struct id id = merge_next(&merge);
        if (merge.old_taken > old)
            renumbering->moved_to[old] = vertex;
        if (id.name && ids->names) {
            uint64_t *start = &ids->name_starts[vertex - ids->integer_count];
            memcpy(ids->names + start[0], id.name, id.length);
            start[1] = start[0] + id.length;
        } else if (ids->integers) {
            ids->integers[vertex] = id.integer;
        }
    }
    return true;
}

static bool renumber_block(void *context, size_t index, struct error *err)
{
    (void)err;
    const struct renumbering *renumbering = context;
    const uint32_t *moved_to = renumbering->moved_to;
    struct edge_block block = renumbering->edges->blocks[index];
    for (struct edge *edge = block.edges; edge < block.edges + block.count; edge++)
        *edge = (struct edge){moved_to[edge->source], moved_to[edge->target]};
    return true;
}

bool add_vertices(struct read_result *graph, const struct newcomers *newcomers,
                  struct budget *budget, const struct control *control, struct error *err)
{
    struct edge_list *edges = &graph->edges;
    if (newcomers->count > MAX_VERTICES - edges->vertices)
        return error_too_many_vertices(err);
    uint32_t count = edges->vertices + newcomers->count;
    struct ids *ids = ids_range(0, 0);
    if (!ids)
        return error_no_host_memory(err);
    *ids = (struct ids){0};

    struct merge merge = {.graph = graph, .newcomers = newcomers};
    struct renumbering renumbering = {
        edges, counted_alloc(budget, edges->vertices * sizeof(uint32_t), err)};
    bool ok =
        renumbering.moved_to && size_ids(merge, count, ids, budget, control, err) &&
        fill_ids(merge, ids, &renumbering, control, err) &&
        run_steps(renumber_block, &renumbering, edges->block_count, edges->count, control, err);
    counted_free(renumbering.moved_to);
    ids_free(ok ? graph->ids : ids);
    if (ok) {
        graph->ids = ids;
        edges->vertices = count;
    }
    return ok;
}
