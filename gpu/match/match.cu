/* Gets the indexes that a plan needs, and hands it to the summation, a decomposition or the search.
 */
#include "gpu/graph/undirected.cuh"
#include "gpu/job.cuh"
#include "gpu/match/decompose/decompose.cuh"
#include "gpu/match/search/search.cuh"
#include "gpu/match/summation/summation.cuh"

extern "C" {
#include "jobs/match/progress.h"
}

struct match_state {
    struct match_run base;
    bool is_summation, only_plans;
    struct summation summation;
    struct search search;
    struct decomposer decomposer;
    struct slice_progress progress; /* Of a decomposition. */
    struct vertex_tally tally;
};

static const struct index_type labels_index = {"labels"};

static bool uses_own_adjacency(const struct tuning *tuning, const struct graph *graph,
                               const struct match_query *query)
{
    return !query->plan->formula &&
           search_uses_own_adjacency(graph, query, !match_indexes_cost(tuning, graph, query).kept);
}

static uint64_t bytes(struct engine *base, const struct job_args *args)
{
    const struct match_query *query = (const struct match_query *)args->query;
    struct graph *graph = args->graph;
    struct gpu_engine *engine = (struct gpu_engine *)base;
    struct index_cost total = {0, query->plan->formula
                                      ? summation_bytes(engine, graph, query)
                                      : search_bytes(&engine->tuning, graph, query)};
    total.kept = tally_bytes(graph, query);
    total.scratch = larger(total.scratch, evaluation_bytes(graph, query));
    if (!uses_own_adjacency(&engine->tuning, graph, query)) {
        total = index_costs_joined(total, match_indexes_cost(&engine->tuning, graph, query));
        return total.kept + total.scratch;
    }
    if (search_needs_of(query).labels)
        add_unless_built(&total, graph, &labels_index, 0, {graph->vertices * sizeof(uint32_t)});
    return total.kept + total.scratch + undirected_get_bytes(&engine->tuning, graph);
}

static struct search_graph graph_to_search(struct gpu_stream *stream, struct graph *graph,
                                           const struct match_query *query)
{
    if (!uses_own_adjacency(stream->tuning, graph, query)) {
        struct match_indexes indexes = match_indexes_get(stream, graph, query);
        const struct ordered_csr &csr = indexes.csr;
        struct csr flat = {csr.offsets, csr.neighbours, 2 * indexes.dag.edges, csr.vertices};
        return {adjacency_of(flat, false),
                indexes.labels,
                indexes.hubs,
                csr.number_of,
                csr.vertex_at,
                csr.directions};
    }
    struct search_graph own = {};
    own.arcs = lists_of(graph);
    if (const struct gpu_version *undirected = undirected_get(stream, graph))
        own.adjacency = undirected->lists;
    if (search_needs_of(query).labels)
        own.labels = gpu_index_view(stream, graph, &labels_index, 0, [&](struct arrays *kept) {
            return ordered_labels{
                index_copy(stream, kept, query->labels->of_vertex, graph->vertices)};
        });
    return own;
}

static void take(struct gpu_stream *, struct match_state *match, const struct job_piece *piece)
{
    if (match->only_plans)
        return;
    if (match->is_summation)
        summation_take(&match->summation, piece);
    else if (match->base.decomposition)
        evaluation_take(&match->decomposer.evaluation, piece);
    else
        search_take(&match->search, piece);
    match->base.base.finished = false;
    match->base.base.progress = 0;
    match->progress = {};
}

static void release(struct gpu_stream *stream, struct match_state *match)
{
    summation_free(stream, &match->summation);
    decomposer_free(stream, &match->decomposer);
    arrays_free(stream, &match->tally.arrays);
    search_free(stream, &match->search);
}

static void begin(struct gpu_stream *stream, struct match_state *match, const struct job_args *args)
{
    const struct match_query *query = (const struct match_query *)args->query;
    struct graph *graph = args->graph;
    if (query->counted_count) {
        struct match_indexes indexes = match_indexes_get(stream, graph, query);
        decomposer_begin(stream, &match->decomposer, graph, query, indexes);
        match->base.decomposition = match->decomposer.evaluation.plan;
    }
    if (query->tally.columns) {
        tally_begin(stream, &match->tally, graph, query);
        tally_opened(&match->base, graph);
    }
    if ((match->is_summation = query->plan->formula)) {
        struct match_indexes indexes = match_indexes_get(stream, graph, query);
        if (!stream->failed)
            summation_begin(stream, &match->summation, graph, query, indexes);
    } else if (!match->base.decomposition && !query->only_plans) {
        struct search_graph searched = graph_to_search(stream, graph, query);
        if (!stream->failed)
            search_begin(stream, &match->search, graph, query, &searched);
        match->search.tally = query->tally.columns ? &match->tally : NULL;
    }
    if ((match->only_plans = query->only_plans)) {
        match->base.base.finished = true;
    } else if (!stream->failed && query->is_distributed) {
        match->base.base.fingerprint =
            match->is_summation         ? summation_fingerprint(stream, &match->summation)
            : match->base.decomposition ? decomposer_fingerprint(stream, &match->decomposer)
                                        : search_fingerprint(stream, &match->search);
        match->base.base.finished = true;
    } else if (!stream->failed) {
        struct job_piece whole = {0, 1};
        take(stream, match, &whole);
    }
}

/* A rank sends a report after every call, so it runs several short steps in one. */
static void run_summation(struct gpu_stream *stream, struct summation *summation,
                          struct match_run *run)
{
    double until = now_ms() + short_launches_ms(stream);
    do
        summation_step(stream, summation, run);
    while (summation->pass.is_distributed && !run->base.finished && !stream->failed &&
           now_ms() < until);
}

static void run_decomposition(struct gpu_stream *stream, struct match_state *match)
{
    decomposer_step(stream, &match->decomposer, &match->tally, &match->base);
    progress_after_slice(&match->progress, evaluation_progress(&match->decomposer.evaluation),
                         &match->base.base);
}

static void step(struct gpu_stream *stream, struct match_state *match, struct chunk *rows)
{
    if (match->is_summation)
        run_summation(stream, &match->summation, &match->base);
    else if (match->base.decomposition)
        run_decomposition(stream, match);
    else
        search_step(stream, &match->search, &match->base, rows);
}

static void split(struct gpu_stream *stream, struct match_state *match, struct job_piece *piece)
{
    *piece = {};
    if (match->is_summation)
        summation_split(stream, &match->summation, piece);
    else if (match->base.decomposition)
        evaluation_split(&match->decomposer.evaluation, piece);
    else
        search_split(stream, &match->search, piece);
}

static void merge(struct gpu_stream *stream, struct match_state *match)
{
    tally_merge(stream, &match->tally);
}

static void settle(struct gpu_stream *stream, struct match_state *match)
{
    tally_settle(stream, &match->tally, &match->base);
}

static void fill_rows(struct gpu_stream *stream, struct match_state *match, struct chunk *rows)
{
    tally_fill_rows(stream, &match->tally, rows);
}

extern "C" const struct job_impl gpu_match = {
    bytes,
    NULL,
    gpu_open<match_state, begin, release>,
    gpu_entry<step>::call,
    gpu_entry<fill_rows>::call,
    gpu_close<match_state, release>,
    gpu_entry<take>::call,
    gpu_entry<split>::call,
    gpu_entry<merge>::call,
    gpu_entry<settle>::call,
};

extern "C" const struct job_impl gpu_census __attribute__((alias("gpu_match")));
extern "C" const struct job_impl gpu_cliques __attribute__((alias("gpu_match")));
