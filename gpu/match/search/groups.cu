/* A match's lanes go through each of a group's sets, and look its members up in the later ones.
 * That gives the size of every intersection, each from its first set. */
#include "gpu/match/search/groups.cuh"

#include "gpu/copies.cuh"

extern "C" {
#include "query/tail.h"
}

const struct group_table *group_table_upload(struct gpu_stream *stream,
                                             const struct match_search *plan, struct arrays *arrays)
{
    struct group_table table = {};
    for (int group = 0; group < plan->group_count; group++)
        table.groups[group] = plan->groups[group];
    for (int set = plan->visited; set < plan->visited + plan->grouped_sets; set++)
        table.sets[set] = without_reuse(plan->steps[set]);
    struct group_table *on_card = arrays_add<struct group_table>(stream, arrays, 1);
    stream_upload(stream, on_card, &table, sizeof table);
    return on_card;
}

/* `vertex` is known to be beside the vertices of the levels in `met`, and to be none of the path's.
 */
static __forceinline__ __device__ bool belongs(const struct search_graph &graph,
                                               const struct match_step &step, uint64_t met,
                                               const uint32_t *path, uint32_t vertex)
{
    if (!has_roles(graph, step, vertex))
        return false;
    for (uint64_t levels = step.below; levels;)
        if (path[mask_take(&levels)] <= vertex)
            return false;
    struct filter filter = {};
    filter.other_joined = step.joined & ~met & ~levels_with_arcs(step);
    return passes_rest(graph, step, filter, path, vertex);
}

/* Adds this lane's part of the intersections that start with `set`. */
static __forceinline__ __device__ void
measure_set(const struct search_graph &graph, const struct frontier &frontier,
            const struct condition *sets, const struct match_group &group, int set,
            const uint32_t *path, uint32_t lanes, uint32_t *sizes)
{
    const struct match_step &step = sets[set].step;
    struct source_choice choice = choose_source(graph, frontier, sets[set], 0, path);
    struct source source = source_of(graph, frontier, step, choice.origin, path);
    struct filter filter = filter_of(graph, sets[set], choice.origin, path);
    uint64_t distinct = step.distinct & mask_below(frontier.depth);
    uint32_t lane = threadIdx.x & (lanes - 1);
    if (set == group.sets - 1 && source.ids && !filter.has_first && !filter.has_rest &&
        !filter.checks_roles) {
        uint32_t size = choice.length;
        while (distinct && lane == 0)
            size -= span_find({source.ids, choice.length}, path[mask_take(&distinct)]) != NOT_FOUND;
        sizes[1 << set] = lane == 0 ? size : 0;
        return;
    }
    uint32_t found = 0, enough = group.only_checks ? group.chosen[0] : UINT32_MAX;
    for (uint32_t i = lane; found < enough; i += lanes) {
        /* Most fail this, so the lanes get past those before they go on together. */
        while (filter.checks_roles && i < choice.length &&
               !has_roles(graph, step, source_at(source, i)))
            i += lanes;
        if (i >= choice.length)
            break;
        uint32_t vertex = source_at(source, i), others = 0;
        if (!passes_with_roles(graph, step, filter, path, vertex) ||
            !is_distinct(distinct, path, vertex))
            continue;
        found++;
        for (int other = set + 1; other < group.sets; other++)
            others |= belongs(graph, sets[other].step, step.joined, path, vertex) << other;
        group_sizes_add(sizes, 1U << set, others, 1);
    }
    sizes[1 << set] = found;
}

static __global__ void __launch_bounds__(BLOCK_THREADS, 4)
    weigh(struct slice slice, const __grid_constant__ struct search_graph graph,
          struct frontier frontier, const __grid_constant__ struct weighing work)
{
    uint32_t lanes = work.lanes, lane = threadIdx.x & (lanes - 1);
    uint32_t own_lanes = WHOLE_WARP >> (WARP_THREADS - lanes) << (warp_lane() - lane);
    uint32_t path[MAX_PATTERN_VERTICES];
    for (struct slice_cursor at = slice_begin(slice); slice_active(slice, at);
         slice_advance(slice, &at)) {
        uint64_t match = (slice_task(slice, at) * BLOCK_THREADS + threadIdx.x) / lanes;
        if (match >= frontier.count)
            continue;
        uint128_t weight = weight_of(frontier, work.earlier, (uint32_t)match);
        path_read(frontier, (uint32_t)match, path);
        for (int i = work.first_group; i < work.end_group && weight; i++) {
            const struct match_group &group = work.table->groups[i];
            uint32_t sizes[GROUP_SIZES] = {};
            for (int set = 0; set < group.sets; set++)
                measure_set(graph, frontier, work.table->sets + group.first, group, set, path,
                            lanes, sizes);
            for (int subset = 1; lanes > 1 && subset < 1 << group.sets; subset++)
                sizes[subset] = __reduce_add_sync(own_lanes, sizes[subset]);
            weight = capped_product(weight, group_ways(&group, sizes));
        }
        if (lane == 0)
            work.weights[match] = weight;
    }
    slice_finish(slice, 0);
}

void weigh_slice(struct gpu_stream *stream, const struct search_graph *graph,
                 struct frontier frontier, const struct weighing *weighing,
                 struct task_range *tasks)
{
    slice_next(stream, weigh, tasks, *graph, frontier, *weighing);
}
