#include "gpu/match/search/expand.cuh"

#include "gpu/sort/primitives.cuh"

/* Few, so that a small frontier still spreads over the card. */
enum { TRIALS_PER_LANE = 8 };

static __global__ void survey(const __grid_constant__ struct search_graph graph,
                              struct frontier frontier,
                              const __grid_constant__ struct condition condition,
                              const uint128_t *weights, struct sources sources)
{
    uint64_t match = thread_index();
    if (match > frontier.count)
        return;
    if (match == frontier.count || (weights && !weights[match])) {
        sources.starts[match] = 0;
        return;
    }
    uint32_t path[MAX_PATTERN_VERTICES];
    path_read(frontier, (uint32_t)match, path);
    struct source_choice choice = choose_source(graph, frontier, condition, (uint32_t)match, path);
    sources.starts[match] = choice.length;
    sources.origins[match] = choice.origin;
}

uint64_t expand_survey(struct gpu_stream *stream, const struct search_graph *graph,
                       struct frontier frontier, const struct condition *condition,
                       const uint128_t *weights, struct sources sources)
{
    launch_each(stream, survey, frontier.count + 1, *graph, frontier, *condition, weights, sources);
    exclusive_sum(stream, sources.starts, frontier.count + 1);
    return stream_read(stream, sources.starts + frontier.count);
}

static __global__ void try_candidates(const __grid_constant__ struct search_graph graph,
                                      struct frontier frontier,
                                      const __grid_constant__ struct condition condition,
                                      struct sources sources, uint64_t first, uint64_t end,
                                      uint32_t lanes, uint64_t *trials)
{
    const struct match_step &step = condition.step;
    uint32_t lane = threadIdx.x & (lanes - 1);
    uint64_t start = first + (thread_index() - lane) * TRIALS_PER_LANE;
    uint32_t path[MAX_PATTERN_VERTICES];
    auto try_stretch = [&](uint32_t match, uint32_t from, uint32_t to) {
        path_read(frontier, match, path);
        uint32_t origin = sources.origins[match];
        struct source source = source_of(graph, frontier, step, origin, path);
        struct filter filter = filter_of(graph, condition, origin, path);
        uint64_t place = sources.starts[match] - first;
        for (uint32_t i = from + lane; i < to; i += lanes) {
            uint32_t vertex = source_at(source, i);
            bool fits = passes(graph, step, filter, path, vertex) && may_follow(step, path, vertex);
            trials[place + i] = fits ? node_of(match, vertex) : ABSENT;
        }
    };
    for_each_stretch(sources.starts, sources.count, start,
                     smaller(start + lanes * TRIALS_PER_LANE, end), try_stretch);
}

static __global__ void strike_others(struct portion only, uint64_t count, uint64_t *trials)
{
    uint64_t i = thread_index();
    if (i < count && !portion_has(only, (uint32_t)trials[i]))
        trials[i] = ABSENT;
}

uint64_t expand_chunk(struct gpu_stream *stream, const struct search_graph *graph,
                      struct frontier frontier, const struct condition *condition,
                      struct sources sources, uint64_t first, uint64_t end, uint64_t total,
                      const struct portion *only, uint64_t *trials, uint64_t *children)
{
    uint32_t lanes = lanes_for_length(total / sources.count);
    launch_each(stream, try_candidates, divide_up(end - first, lanes * TRIALS_PER_LANE) * lanes,
                *graph, frontier, *condition, sources, first, end, lanes, trials);
    if (only)
        launch_each(stream, strike_others, end - first, *only, end - first, trials);
    return drop_absent(stream, trials, end - first, children);
}
