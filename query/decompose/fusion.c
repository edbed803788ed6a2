#include "query/decompose/fusion.h"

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
    fusion->core.cost += added->cost - cores_launch_cost(cores, &added->node);
    return true;
}

uint16_t fusion_finish(struct fusion *fusion)
{
    struct cores *cores = fusion->cores;
    struct planned_node *core = &fusion->core;
    uint32_t count = core->node.count;
    if (!count)
        return 0;
    core->node =
        (struct node){NODE_CORE, OVER_GRAPH, .first = cores->segment_count - count, .count = count};
    core->share = 1;
    cores_arrange_tasks(cores, core);
    return node_add(cores->nodes, core) / 2;
}
