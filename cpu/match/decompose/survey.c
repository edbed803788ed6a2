#include "cpu/match/decompose/survey.h"

/* More descents are made only while they take a small part of the search's time. */
enum { FIRST_PROBES = 2 * BANDS, GROWTH = 4, LAST_PROBES = 256, SEARCH_NS_FOR_A_PROBE = 200000 };

struct statistics_index {
    struct cpu_index index;
    struct statistics statistics;
};

struct sampled {
    const struct graph *graph;
    const struct csr *csr;
};

static bool fill_statistics(struct call *call, struct cpu_index *index, const void *source)
{
    const struct graph *graph = ((const struct sampled *)source)->graph;
    const struct csr *csr = ((const struct sampled *)source)->csr;
    uint64_t edges = csr->arcs / 2;
    uint32_t with_edges =
        edges ? owner_of_entry(csr->offsets, csr->vertices, csr->arcs - 1) + 1 : 0;
    struct statistics *statistics = &((struct statistics_index *)index)->statistics;
    *statistics = (struct statistics){csr->vertices, csr->longest, edges,
                                      graph->directed ? graph->edges - edges : edges,
                                      band_starts_of(with_edges)};
    struct vertex_sample samples[SAMPLES];
    for (uint32_t i = 0; i < SAMPLES; i++)
        samples[i] = sample_at(csr->offsets, csr->targets, &statistics->starts, i);
    statistics_complete(statistics, samples);
    return !call->failed;
}

static const struct cpu_index_type statistics_index = {
    {.name = "statistics"}, sizeof(struct statistics_index), fill_statistics};

const struct statistics *statistics_get(struct call *call, struct graph *graph,
                                        const struct csr *csr)
{
    const struct statistics_index *index =
        cpu_index_get(call, graph, &statistics_index, 0, &(struct sampled){graph, csr});
    return index ? &index->statistics : NULL;
}

static struct probe_result descend(const struct probed_graph *graph,
                                   const struct probed_search *search, uint32_t number)
{
    struct descent probe = probe_start(number);
    for (int set = 0; set < search->set_count; set++) {
        struct probe_source source = probe_open(graph, search, &probe, set, number);
        if (set >= search->visited)
            continue;
        uint32_t vertices[PROBE_TRIES], merits[PROBE_TRIES], passed = 0, total = 0, picked = 0;
        for (uint32_t turn = 0; turn < probe_tries(source); turn++) {
            vertices[passed] = probe_candidate(&probe, source, turn);
            total += merits[passed] =
                probe_merit(graph, &search->sets[set], &probe, source, set, vertices[passed]);
            passed += merits[passed] != 0;
        }
        if (!passed)
            break;
        for (uint32_t rest = probe_pick(&probe, total);
             picked + 1 < passed && rest >= merits[picked];)
            rest -= merits[picked++];
        probe_follow(graph, &search->sets[set], &probe, source, set, passed, vertices[picked],
                     (float)merits[picked] / (float)total);
    }
    return probe.result;
}

double search_cost(const struct evaluation *evaluation, const struct workbench *bench,
                   const struct prices *prices)
{
    const struct csr *csr = bench->ordered->csr;
    struct probed_search search = probed_search_of(&evaluation->query->plan->search);
    struct probed_graph graph = {.offsets = csr[EITHER_WAY].offsets,
                                 .leaving_offsets = csr[LEAVING].offsets,
                                 .neighbours = csr[EITHER_WAY].targets,
                                 .leaving =
                                     evaluation->graph->directed ? csr[LEAVING].targets : NULL,
                                 .labels = bench->labels,
                                 .number_of = bench->ordered->numbers,
                                 .vertices = csr->vertices,
                                 .starts = evaluation->statistics.starts};
    struct probe_result results[LAST_PROBES];
    for (uint32_t count = 0, end = FIRST_PROBES;; end *= GROWTH) {
        for (; count < end; count++)
            results[count] = descend(&graph, &search, count);
        double cost = estimate_search(prices, &search, results, count);
        if (end == LAST_PROBES || cost < (double)end * SEARCH_NS_FOR_A_PROBE)
            return cost;
    }
}
