#include "gpu/match/decompose/groups.cuh"

enum { GROUP_LANES = 8, BLOCK_GROUPS = BLOCK_THREADS / GROUP_LANES };

/* A part of a list, with the weights of its edges or NULL. */
struct weighted_span {
    struct span span;
    const uint64_t *weights;
};

/* `side` is as a step's inner_order. */
static __forceinline__ __device__ struct weighted_span
span_of(const struct core_launch &launch, struct reach reach, uint32_t vertex, int side)
{
    const struct node_view &lists = launch.views[reach.lists];
    struct entries list = list_side(lists, vertex, side);
    return {{lists.ids + list.first, list.length},
            reach.weights ? (const uint64_t *)launch.views[reach.weights].values + list.first
                          : NULL};
}

/* The root is the only fixed vertex, so a bound leaves one side of its list. */
static __forceinline__ __device__ struct weighted_span
span_at_root(const struct core_launch &launch, struct reach reach, struct reach also, uint32_t root)
{
    return span_of(launch, reach, root, (reach.after | also.after) - (reach.before | also.before));
}

static __forceinline__ __device__ const uint128_t *weights_of(const struct core_launch &launch,
                                                              uint16_t node)
{
    return node ? (const uint128_t *)launch.views[node].values : NULL;
}

/* Calls visit() with the places that each common vertex has in the two. */
template <class Visit>
static __forceinline__ __device__ void for_each_common(struct span one, struct span other,
                                                       Visit visit)
{
    bool is_swapped = other.length < one.length;
    struct span few = is_swapped ? other : one, many = is_swapped ? one : other;
    bool searches = many.length / MERGE_STEPS_PER_SEARCH > few.length;
    for (uint32_t i = 0, j = 0; i < few.length && j < many.length;) {
        uint32_t sought = few.ids[i];
        if (searches && (j += count_below(many.ids + j, many.length - j, sought)) == many.length)
            return;
        uint32_t met = many.ids[j];
        if (sought == met)
            visit(is_swapped ? j : i, is_swapped ? i : j);
        i += sought <= met;
        j += met <= sought;
    }
}

/* Returns this lane's part of the step's sum, unless that goes to the step's own x or y. */
static __forceinline__ __device__ uint128_t run_step(const struct core_launch &launch,
                                                     const struct core_program *program,
                                                     const struct core_step &step, uint32_t root,
                                                     uint128_t factor)
{
    const uint8_t *ends = program->ends;
    bool is_last = step.action == ADD_TO_END, credits = is_last && ends[1] == AT_Y;
    bool is_summed = !is_last || (ends[0] != AT_X && ends[1] != AT_X);
    struct weighted_span xs = span_at_root(launch, step.outer, {}, root), sought = {};
    const uint128_t *x_weights = weights_of(launch, step.weights), *y_weights = NULL;
    uint32_t lane = threadIdx.x % GROUP_LANES;
    if (is_summed && !step.inner.lists && !xs.weights && !x_weights)
        return lane ? 0 : xs.span.length;
    if (step.inner.lists) {
        const struct core_step &filling = program->steps[step.inner_lookup];
        sought = span_at_root(launch, filling.outer, step.inner, root);
        y_weights = weights_of(launch, filling.weights);
    }
    uint128_t sum = 0;
    for (uint32_t item = lane; item < xs.span.length; item += GROUP_LANES) {
        uint32_t x = xs.span.ids[item];
        uint128_t value = (x_weights ? x_weights[x] : 1) * (xs.weights ? xs.weights[item] : 1);
        if (step.inner.lists && value) {
            struct weighted_span ys = span_of(launch, step.inner, x, step.inner_order);
            uint64_t *credited =
                credits ? (uint64_t *)launch.result.values + (ys.span.ids - launch.result.ids)
                        : NULL;
            uint64_t inner = 0, brought = (uint64_t)value * (uint64_t)factor;
            for_each_common(sought.span, ys.span, [&](uint32_t in_sought, uint32_t in_ys) {
                uint64_t found = (sought.weights ? sought.weights[in_sought] : 1) *
                                 (ys.weights ? ys.weights[in_ys] : 1) *
                                 (y_weights ? (uint64_t)y_weights[ys.span.ids[in_ys]] : 1);
                if (credits)
                    post_add(credited + in_ys, brought * found);
                else
                    inner += found;
            });
            value *= inner;
        }
        if (is_summed)
            sum += value;
        else if (value)
            add_to_result(launch.result, ends, &root, x, value * factor);
    }
    return sum;
}

static __global__ void __launch_bounds__(BLOCK_THREADS, 4)
    run_groups(struct slice slice, struct portion tasks,
               const __grid_constant__ struct core_launch launch)
{
    uint128_t total = 0;
    for (struct slice_cursor at = slice_begin(slice); slice_active(slice, at);
         slice_advance(slice, &at)) {
        struct root_task task =
            root_task_at(launch.segments, launch.segment_count, portion_task(tasks, at));
        const struct core_program *program = &launch.programs[task.program];
        const uint128_t *root_weights = weights_of(launch, program->weights);
        for (uint32_t first = task.root; first < task.end_root; first += BLOCK_GROUPS) {
            uint32_t root = first + threadIdx.x / GROUP_LANES;
            uint128_t factor = 0;
            if (root < task.end_root &&
                (program->label == NO_LABEL || launch.labels[root] == program->label))
                factor = (root_weights ? root_weights[root] : 1) * program->times;
#pragma unroll 1
            for (int i = 0; i < program->step_count; i++) {
                const struct core_step &step = program->steps[i];
                if (step.action == FILL)
                    continue;
                uint128_t sum = factor ? run_step(launch, program, step, root, factor) : 0;
                if (step.action == ADD_TO_END && program->ends[0] == NOWHERE)
                    total += sum * factor;
                else
                    factor *= lanes_sum_wide(sum, GROUP_LANES);
            }
            if (program->ends[0] != NOWHERE && factor && threadIdx.x % GROUP_LANES == 0)
                add_to_result(launch.result, program->ends, &root, 0, factor);
        }
    }
    warp_add_wide((uint128_t *)launch.result.values, total);
    slice_finish(slice, 0);
}

void groups_slice(struct gpu_stream *stream, const struct core_launch &launch,
                  struct portion *tasks)
{
    portion_slice(stream, run_groups, tasks, launch);
}
