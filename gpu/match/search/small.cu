#include "gpu/match/search/small.cuh"

#include "gpu/sort/primitives.cuh"

/* As block_sum_before(), but the sum may pass 32 bits. */
static __device__ uint64_t block_wide_sum_before(uint32_t value)
{
    uint64_t low = block_sum_before(value & 0xffff);
    __syncthreads();
    return low + ((uint64_t)block_sum_before(value >> 16) << 16);
}

/* A thread for each partial match. `starts` gets a copy of the sources' in shared memory. */
static __device__ void survey(const struct search_graph &graph, const struct frontier &frontier,
                              const struct condition &condition, struct sources sources,
                              uint64_t *starts, uint32_t *path)
{
    uint32_t match = threadIdx.x;
    struct source_choice choice = {};
    if (match < frontier.count) {
        path_read(frontier, match, path);
        choice = choose_source(graph, frontier, condition, match, path);
        sources.origins[match] = choice.origin;
    }
    uint64_t end = choice.length + (frontier.count > 1 ? block_wide_sum_before(choice.length) : 0);
    if (match == 0)
        sources.starts[0] = starts[0] = 0;
    if (match < frontier.count)
        sources.starts[match + 1] = starts[match + 1] = end;
    __syncthreads();
}

/* ABSENT if it does not pass. */
static __device__ uint64_t try_candidate(const struct search_graph &graph,
                                         const struct frontier &frontier,
                                         const struct condition &condition, struct sources sources,
                                         uint32_t candidate, uint32_t *path)
{
    const struct match_step &step = condition.step;
    uint32_t match = row_of(sources.starts, sources.count, candidate);
    uint32_t origin = sources.origins[match];
    path_read(frontier, match, path);
    uint32_t vertex = source_at(source_of(graph, frontier, step, origin, path),
                                candidate - (uint32_t)sources.starts[match]);
    bool fits = passes(graph, step, filter_of(graph, condition, origin, path), path, vertex) &&
                may_follow(step, path, vertex);
    return fits ? node_of(match, vertex) : ABSENT;
}

/* Puts the threads' nodes side by side, and gives all of them their number. */
static __device__ uint32_t keep_nodes(uint64_t node, uint64_t *children)
{
    __shared__ uint32_t count;
    uint32_t position = block_sum_before(node != ABSENT);
    if (node != ABSENT)
        children[position] = node;
    if (threadIdx.x == blockDim.x - 1)
        count = position + (node != ABSENT);
    __syncthreads();
    return count;
}

static __global__ void __launch_bounds__(MOST_SMALL_NODES)
    descend(const __grid_constant__ struct search_graph graph, struct frontier frontier,
            const __grid_constant__ struct small_descent descent, struct small_report *report)
{
    __shared__ uint64_t starts[MOST_SMALL_NODES + 1];
    uint32_t path[MAX_PATTERN_VERTICES];
    for (int i = 0; i < descent.levels && frontier.count; i++, frontier.depth++) {
        const struct condition &condition = descent.conditions[i];
        struct sources sources = sources_of(frontier, descent.starts, descent.origins);
        survey(graph, frontier, condition, sources, starts, path);
        sources.starts = starts;

        uint64_t candidates = starts[frontier.count], node = ABSENT;
        uint32_t tried = candidates <= descent.most_nodes ? (uint32_t)candidates
                         : descent.samples                ? descent.most_nodes
                                                          : 0;
        if (threadIdx.x < tried)
            node = try_candidate(graph, frontier, condition, sources, threadIdx.x, path);
        if (frontier.depth == descent.narrowed_level && !portion_has(descent.only, (uint32_t)node))
            node = ABSENT;
        frontier.count =
            keep_nodes(node, descent.nodes + (uint64_t)frontier.depth * frontier.capacity);
        if (threadIdx.x == 0)
            report->levels[i] = {candidates, tried, frontier.count};
    }
    uint32_t rows = smaller(frontier.count, descent.most_rows);
    if (threadIdx.x == 0)
        report->rows = rows;
    if (threadIdx.x < rows)
        write_row(frontier, threadIdx.x, graph.vertex_at, descent.columns, rows,
                  report->cells + threadIdx.x, path);
}

const struct small_report *small_descend(struct gpu_stream *stream,
                                         const struct search_graph *graph, struct frontier frontier,
                                         const struct small_descent *descent)
{
    struct small_report *report = (struct small_report *)stream->mailbox;
    uint32_t threads = (uint32_t)divide_up(descent->most_nodes, WARP_THREADS) * WARP_THREADS;
    launch(stream, descend, 1, threads, *graph, frontier, *descent, report);
    return stream_wait(stream) ? report : NULL;
}
