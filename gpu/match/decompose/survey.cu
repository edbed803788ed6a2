#include "gpu/match/decompose/survey.cuh"

static const struct index_type statistics_index = {"statistics"};

struct extremes {
    uint32_t most_degree, vertices_with_edges;
};

static __global__ void find_extremes(struct ordered_csr csr, struct extremes *extremes)
{
    uint64_t vertex = thread_index();
    uint32_t degree = vertex < csr.vertices ? degree_of(csr, (uint32_t)vertex) : 0;
    uint32_t most = warp_max(degree), end = warp_max(degree ? (uint32_t)vertex + 1 : 0);
    if (warp_lane() == 0 && most) {
        atomicMax(&extremes->most_degree, most);
        atomicMax(&extremes->vertices_with_edges, end);
    }
}

static __global__ void draw_samples(struct ordered_csr csr,
                                    const __grid_constant__ struct band_starts starts,
                                    struct vertex_sample *samples)
{
    samples[thread_index()] =
        sample_at(csr.offsets, csr.neighbours, &starts, (uint32_t)thread_index());
}

static struct statistics statistics_build(struct gpu_stream *stream, const struct graph *graph,
                                          const struct match_indexes &indexes)
{
    static_assert(SAMPLES % BLOCK_THREADS == 0);
    struct arrays scratch = {};
    struct extremes *found = arrays_add_zeroed<struct extremes>(stream, &scratch, 1);
    struct vertex_sample *drawn = arrays_add<struct vertex_sample>(stream, &scratch, SAMPLES);
    launch_each(stream, find_extremes, graph->vertices, indexes.csr, found);
    struct extremes extremes = stream_read(stream, found);
    uint64_t edges = indexes.dag.edges;
    struct statistics statistics = {graph->vertices, extremes.most_degree, edges,
                                    graph->directed ? graph->edges - edges : edges,
                                    band_starts_of(extremes.vertices_with_edges)};
    struct vertex_sample samples[SAMPLES] = {};
    launch_each(stream, draw_samples, SAMPLES, indexes.csr, statistics.starts, drawn);
    index_download(stream, samples, drawn, sizeof samples);
    arrays_free(stream, &scratch);
    statistics_complete(&statistics, samples);
    return statistics;
}

struct statistics statistics_get(struct gpu_stream *stream, struct graph *graph,
                                 const struct match_indexes &indexes)
{
    return gpu_index_view(stream, graph, &statistics_index, 0, [&](struct arrays *) {
        return statistics_build(stream, graph, indexes);
    });
}

/* A warp for each descent, and a lane for each try. */
static __global__ void descend(const __grid_constant__ struct probed_graph graph,
                               const __grid_constant__ struct probed_search search,
                               struct probe_result *results)
{
    static_assert((int)PROBE_TRIES == WARP_THREADS);
    uint32_t number = (uint32_t)thread_index() / WARP_THREADS;
    struct descent probe = probe_start(number);
    for (int set = 0; set < search.set_count; set++) {
        struct probe_source source = probe_open(&graph, &search, &probe, set, number);
        if (set >= search.visited)
            continue;
        uint32_t vertex = 0, merit = 0;
        if (warp_lane() < probe_tries(source)) {
            vertex = probe_candidate(&probe, source, warp_lane());
            merit = probe_merit(&graph, &search.sets[set], &probe, source, set, vertex);
        }
        uint32_t through = sum_through_lane(merit);
        uint32_t total = __shfl_sync(WHOLE_WARP, through, WARP_THREADS - 1);
        if (!total)
            break;
        int picked = __ffs((int)__ballot_sync(WHOLE_WARP, through > probe_pick(&probe, total))) - 1;
        uint32_t passed = __popc(__ballot_sync(WHOLE_WARP, merit));
        vertex = __shfl_sync(WHOLE_WARP, vertex, picked);
        probe_follow(&graph, &search.sets[set], &probe, source, set, passed, vertex,
                     (float)__shfl_sync(WHOLE_WARP, merit, picked) / (float)total);
    }
    if (warp_lane() == 0)
        results[number] = probe.result;
}

double search_cost(struct gpu_stream *stream, const struct evaluation *evaluation,
                   const struct match_indexes &indexes, const struct prices *prices)
{
    static_assert(MOST_PROBES * sizeof(struct probe_result) <= MAILBOX_BYTES);
    const struct ordered_csr &csr = indexes.csr;
    struct probed_search search = probed_search_of(&evaluation->query->plan->search);
    struct probed_graph graph = {csr.offsets,
                                 NULL,
                                 csr.neighbours,
                                 NULL,
                                 indexes.labels.of_vertex,
                                 csr.number_of,
                                 csr.directions,
                                 csr.vertices,
                                 evaluation->statistics.starts};
    uint32_t count = (uint32_t)smaller<uint64_t>(round_up(csr.vertices, BANDS), MOST_PROBES);
    struct probe_result *results = (struct probe_result *)stream->mailbox;
    static_assert((int)BANDS == BLOCK_WARPS);
    launch(stream, descend, count / BLOCK_WARPS, BLOCK_THREADS, graph, search, results);
    return stream_wait(stream) ? estimate_search(prices, &search, results, count) : 0;
}
