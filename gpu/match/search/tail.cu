#include "gpu/match/search/tail.cuh"

#include "gpu/sort/primitives.cuh"

/* One set of one partial match. */
struct set_view {
    const struct search_graph &graph;
    const struct match_step &step;
    const uint32_t *path;
    struct source source;
    struct filter filter;
};

/* The kernels are compiled apart for a first plan, whose inner loops are then free of roles. */
template <bool with_roles>
static __forceinline__ __device__ struct set_view
view_of(const struct search_graph &graph, const struct frontier &frontier,
        const struct condition &condition, uint32_t origin, const uint32_t *path)
{
    struct filter filter = filter_of(graph, condition, origin, path);
    filter.checks_roles = with_roles && filter.checks_roles;
    return {graph, condition.step, path, source_of(graph, frontier, condition.step, origin, path),
            filter};
}

static __forceinline__ __device__ uint32_t count_passing(const struct set_view &set, uint32_t first,
                                                         uint32_t end, uint32_t stride)
{
    uint32_t found = 0;
    if (set.filter.first.bits && !set.filter.has_rest && !set.filter.checks_roles &&
        set.source.ids) {
#pragma unroll 4
        for (uint32_t i = first; i < end; i += stride) {
            uint32_t vertex = set.source.ids[i * set.source.stride];
            found += set.filter.first.bits[vertex / 32] >> vertex % 32 & 1;
        }
        return found;
    }
    for (uint32_t i = first; i < end; i += stride)
        found += passes(set.graph, set.step, set.filter, set.path, source_at(set.source, i));
    return found;
}

static __forceinline__ __device__ uint32_t count_by_merging(const struct set_view &set,
                                                            uint32_t length)
{
    const uint32_t *a = set.source.ids, *a_end = a + length * set.source.stride;
    const uint32_t *b = set.filter.first.list.ids, *b_end = b + set.filter.first.list.length;
    uint32_t found = 0;
    while (a < a_end && b < b_end) {
        uint32_t from_a = *a, from_b = *b;
        found += from_a == from_b &&
                 (!set.filter.checks_roles || has_roles(set.graph, set.step, from_a)) &&
                 (!set.filter.has_rest ||
                  passes_rest(set.graph, set.step, set.filter, set.path, from_a));
        a += from_a <= from_b ? set.source.stride : 0;
        b += from_b <= from_a;
    }
    return found;
}

/* The match's own vertices are counted with the rest, and taken off again by this. */
static __forceinline__ __device__ uint32_t count_taken(const struct set_view &set, uint32_t length)
{
    uint32_t taken = 0;
    for (uint64_t levels = set.step.distinct; levels;) {
        uint32_t vertex = set.path[mask_take(&levels)];
        uint32_t position = source_count_below(set.source, length, vertex);
        taken += position < length && source_at(set.source, position) == vertex &&
                 passes(set.graph, set.step, set.filter, set.path, vertex);
    }
    return taken;
}

/* Leaves in `*length` how much of the source has yet to be counted. The size may be "negative"
 * until then. */
static __forceinline__ __device__ uint32_t size_set(const struct set_view &set, uint32_t short_list,
                                                    uint32_t *length)
{
    uint32_t whole = *length, size = 0U - count_taken(set, whole);
    bool all_pass = !set.filter.has_first && !set.filter.has_rest && !set.filter.checks_roles;
    if (!all_pass && whole > short_list)
        return size;
    *length = 0;
    if (all_pass)
        return size + whole;
    bool merges = set.source.ids && set.filter.first.list.ids &&
                  set.filter.first.list.length <= MERGE_STEPS_PER_SEARCH * whole;
    return size + (merges ? count_by_merging(set, whole) : count_passing(set, 0, whole, 1));
}

static __device__ uint128_t ways_of(const struct tail_work &work, const struct frontier &frontier,
                                    uint32_t match, const uint32_t *sizes)
{
    uint128_t ways = work.set_count == 0   ? 1
                     : work.set_count == 1 ? capped_choices(sizes[0], work.chosen[0])
                                           : tail_ways(work.chosen, sizes[0], sizes[1],
                                                       work.set_count > 2 ? sizes[2] : 0);
    return work.weights.of_match ? capped_product(ways, weight_of(frontier, work.weights, match))
                                 : ways;
}

template <bool with_roles>
static __global__ void __launch_bounds__(BLOCK_THREADS, 4)
    survey(const __grid_constant__ struct search_graph graph, struct frontier frontier,
           const __grid_constant__ struct tail_work work, uint32_t short_list)
{
    uint128_t ways = 0;
    uint32_t long_sources = 0;
    uint32_t path[MAX_PATTERN_VERTICES];
    for (uint64_t match = thread_index(); match < frontier.count; match += gridDim.x * blockDim.x) {
        if (work.set_count)
            path_read(frontier, (uint32_t)match, path);
        uint32_t sizes[MAX_TAIL_SETS] = {}, before = long_sources;
        for (uint32_t set = 0; set < work.set_count; set++) {
            const struct condition &condition = work.sets[set];
            struct source_choice choice =
                choose_source(graph, frontier, condition, (uint32_t)match, path);
            sizes[set] =
                size_set(view_of<with_roles>(graph, frontier, condition, choice.origin, path),
                         short_list, &choice.length);
            work.sources.starts[match * work.set_count + set] = choice.length;
            if (choice.length) {
                work.sources.origins[match * work.set_count + set] = choice.origin;
                long_sources++;
            }
        }
        if (long_sources == before)
            ways = capped_sum(ways, ways_of(work, frontier, (uint32_t)match, sizes));
        for (uint32_t set = 0; long_sources > before && set < work.set_count; set++)
            work.sizes[match * work.set_count + set] = sizes[set];
    }
    if (thread_index() == 0)
        work.sources.starts[work.sources.count] = 0;
    wide_add(&work.totals->ways, ways);
    warp_add(&work.totals->long_sources, long_sources);
}

template <bool with_roles>
static __global__ void __launch_bounds__(BLOCK_THREADS, 5)
    scan_tails(struct slice slice, const __grid_constant__ struct search_graph graph,
               struct frontier frontier, const __grid_constant__ struct tail_work work)
{
    uint32_t lane = threadIdx.x & (work.lanes - 1), groups = BLOCK_THREADS / work.lanes;
    uint32_t group_mask = WHOLE_WARP >> (WARP_THREADS - work.lanes) << (warp_lane() - lane);
    uint32_t path[MAX_PATTERN_VERTICES];
    auto count_stretch = [&](uint32_t item, uint32_t from, uint32_t to) {
        path_read(frontier, item / work.set_count, path);
        struct set_view set = view_of<with_roles>(graph, frontier, work.sets[item % work.set_count],
                                                  work.sources.origins[item], path);
        uint32_t found =
            __reduce_add_sync(group_mask, count_passing(set, from + lane, to, work.lanes));
        if (lane == 0 && found)
            atomicAdd(&work.sizes[item], found);
    };
    for (struct slice_cursor at = slice_begin(slice); slice_active(slice, at);
         slice_advance(slice, &at)) {
        uint64_t start = (slice_task(slice, at) * groups + threadIdx.x / work.lanes) * work.span;
        for_each_stretch(work.sources.starts, work.sources.count, start,
                         smaller(start + work.span, work.candidates), count_stretch);
    }
    slice_finish(slice, 0);
}

static __global__ void combine(struct frontier frontier,
                               const __grid_constant__ struct tail_work work)
{
    uint128_t ways = 0;
    for (uint64_t match = thread_index(); match < frontier.count; match += gridDim.x * blockDim.x) {
        uint64_t item = match * work.set_count;
        if (work.sources.starts[item] != work.sources.starts[item + work.set_count])
            ways = capped_sum(ways, ways_of(work, frontier, (uint32_t)match, work.sizes + item));
    }
    wide_add(&work.totals->ways, ways);
}

void tail_survey(struct gpu_stream *stream, const struct search_graph *graph,
                 struct frontier frontier, struct tail_work *work, struct count *total)
{
    work->sources.count = frontier.count * work->set_count;
    work->tasks = {};
    stream_zero(stream, work->totals, sizeof *work->totals);
    launch_strided(stream, graph->roles ? survey<true> : survey<false>, frontier.count, *graph,
                   frontier, *work, (uint32_t)stream->tuning->short_list);
    struct tail_totals totals = stream_read(stream, work->totals);
    if (!totals.long_sources) {
        wide_take(stream, totals.ways, total);
        return;
    }
    exclusive_sum(stream, work->sources.starts, work->sources.count + 1);
    work->candidates = stream_read(stream, work->sources.starts + work->sources.count);
    work->lanes = lanes_for_length(work->candidates / totals.long_sources);
    /* Shorter spans where there is too little work to give every multiprocessor several tasks. */
    uint64_t to_fill = work->candidates / BLOCK_THREADS / stream->engine->multiprocessors / 16 + 1;
    uint32_t steps = (uint32_t)smaller(to_fill, stream->tuning->span_steps);
    work->span = work->lanes * steps;
    work->tasks.end = divide_up(work->candidates, (uint64_t)BLOCK_THREADS * steps);
}

void tail_stream(struct gpu_stream *stream, const struct search_graph *graph,
                 struct frontier frontier, struct tail_work *work, struct count *total)
{
    slice_next(stream, graph->roles ? scan_tails<true> : scan_tails<false>, &work->tasks, *graph,
               frontier, *work);
    if (work->tasks.next == work->tasks.end) {
        launch_strided(stream, combine, frontier.count, frontier, *work);
        wide_take(stream, stream_read(stream, &work->totals->ways), total);
    }
}
