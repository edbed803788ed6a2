#include "query/decompose/fusion.h"

#include "query/mask.h"

#include <stdlib.h>

static float cost_of_launches(const struct cores *cores, const struct node *node)
{
    uint64_t sizes = 0;
    for (uint32_t i = 0; i < node->count; i++)
        sizes |= mask_of(cores->segments[node->first + i].team_size);
    return (float)mask_size(sizes) * cores->prices->launch;
}

bool fusion_add(struct fusion *fusion, uint16_t node, uint64_t times)
{
    struct cores *cores = fusion->cores;
    const struct planned_node *added = node_at(cores->nodes, node);
    double bound = fusion->core.bound + (double)times * added->bound;
    struct segment *copies = bound < VERTEX_BOUND ? cores_room(cores, added->node.count) : NULL;
    if (!copies)
        return false;
    for (uint32_t i = 0; i < added->node.count; i++) {
        copies[i] = cores->segments[added->node.first + i];
        struct core_program program =
            *(const struct core_program *)interned_at(&cores->programs, copies[i].program);
        if (__builtin_mul_overflow(program.times, times, &program.times) ||
            (copies[i].program = interned_add(&cores->programs, &program)) == NOT_INTERNED)
            return false;
    }
    cores->segment_count += added->node.count;
    fusion->core.node.count += added->node.count;
    fusion->core.bound = bound;
    fusion->core.cost += added->cost - cost_of_launches(cores, &added->node);
    return true;
}

/* By team size, and then the hubs first. Every rank must get the same order. */
static int compare_segments(const void *first, const void *second)
{
    const struct segment *a = first, *b = second;
    if (a->team_size != b->team_size)
        return a->team_size - b->team_size;
    if (a->first_root != b->first_root)
        return a->first_root < b->first_root ? -1 : 1;
    if (a->program != b->program)
        return a->program < b->program ? -1 : 1;
    return a->parts != b->parts ? (a->parts < b->parts ? -1 : 1)
                                : (int)a->task_roots - (int)b->task_roots;
}

uint16_t fusion_finish(struct fusion *fusion)
{
    struct cores *cores = fusion->cores;
    struct planned_node *core = &fusion->core;
    uint32_t count = core->node.count, first = cores->segment_count - count;
    if (!count)
        return 0;
    struct segment *segments = cores->segments + first;
    qsort(segments, count, sizeof *segments, compare_segments);
    for (uint32_t i = 0; i < count; i++) {
        uint64_t tasks = segments[i].end_task - segments[i].first_task;
        segments[i].first_task = i ? segments[i - 1].end_task : 0;
        segments[i].end_task = segments[i].first_task + tasks;
    }
    core->node = (struct node){NODE_CORE, OVER_GRAPH, .first = first, .count = count};
    core->share = 1;
    core->cost += cost_of_launches(cores, &core->node);
    return node_add(cores->nodes, core) / 2;
}
