/* Gets the indexes that a plan needs, and hands it to the census or to the search. */
#include "gpu/graph/undirected.cuh"
#include "gpu/match/census/census.cuh"
#include "gpu/match/search/search.cuh"

struct match_state {
    struct match_run base;
    bool is_census;
    struct census census;
    struct search search;
};

struct needed_indexes {
    bool lists, hub_rows, labels;
    enum hub_span hub_span;
};

static struct needed_indexes indexes_for(const struct match_query *query)
{
    const struct census_query *census = &query->plan->census;
    if (query->plan->formula)
        return {census_needs_lists(census), asks_for(*census, SUM_CLIQUES), false, HUBS_ONLY};
    return {true, true, search_needs_of(query).labels, ALL_VERTICES};
}

static const struct index_type ordered_index = {"degree-ordered CSR"};
static const struct index_type ordered_labels_index = {"degree-ordered labels"};
static const struct index_type hub_rows_index = {"hub rows"};
static const struct index_type labels_index = {"labels"};

static bool uses_own_adjacency(const struct graph *graph, const struct match_query *query)
{
    bool has_indexes =
        indexes_peek(&graph->indexes, &hub_rows_index, ALL_VERTICES) &&
        (!indexes_for(query).labels || indexes_peek(&graph->indexes, &ordered_labels_index, 0));
    return !query->plan->formula && search_uses_own_adjacency(graph, query, has_indexes);
}

static uint64_t bytes(struct engine *base, const struct job_args *args)
{
    const struct match_query *query = (const struct match_query *)args->query;
    struct graph *graph = args->graph;
    struct gpu_engine *engine = (struct gpu_engine *)base;
    struct needed_indexes needed = indexes_for(query);
    struct index_cost total = {0, query->plan->formula
                                      ? census_bytes(engine, graph, query)
                                      : search_bytes(&engine->tuning, graph, query)};
    if (uses_own_adjacency(graph, query)) {
        if (needed.labels)
            add_unless_built(&total, graph, &labels_index, 0, {graph->vertices * sizeof(uint32_t)});
        return total.kept + total.scratch + undirected_get_bytes(&engine->tuning, graph);
    }
    add_unless_built(&total, graph, &dag_index, ORIENT_DEGREE, dag_cost(graph));
    if (needed.lists)
        add_unless_built(&total, graph, &ordered_index, 0, lists_cost(graph));
    if (needed.hub_rows)
        add_unless_built(&total, graph, &hub_rows_index, needed.hub_span,
                         hub_rows_cost(&engine->tuning, graph));
    if (needed.labels)
        add_unless_built(&total, graph, &ordered_labels_index, 0,
                         labels_cost(graph, query->labels));
    return total.kept + total.scratch;
}

/* Leaves `*to` as it is on failure. */
template <class View, class Build>
static void copy_index(struct gpu_stream *stream, struct graph *graph,
                       const struct index_type *type, int parameter, View *to, Build build)
{
    if (const View *view = gpu_index_get<View>(stream, graph, type, parameter, build))
        *to = *view;
}

/* Those that the plan does not need are left zeroed. */
struct ranked_indexes {
    struct dag dag;
    struct ranked_lists lists;
    struct hub_rows hubs;
    struct ranked_labels labels;
};

static struct ranked_indexes get_ranked_indexes(struct gpu_stream *stream, struct graph *graph,
                                                const struct match_query *query)
{
    struct needed_indexes needed = indexes_for(query);
    struct ranked_indexes indexes = {};
    const struct dag *dag = &indexes.dag;
    copy_index(stream, graph, &dag_index, ORIENT_DEGREE, &indexes.dag,
               [&](struct arrays *kept) { return dag_build(stream, graph, ORIENT_DEGREE, kept); });
    if (needed.lists)
        copy_index(stream, graph, &ordered_index, 0, &indexes.lists,
                   [&](struct arrays *kept) { return lists_build(stream, graph, dag, kept); });
    if (needed.hub_rows)
        copy_index(stream, graph, &hub_rows_index, needed.hub_span, &indexes.hubs,
                   [&](struct arrays *kept) {
                       return hub_rows_build(stream, dag, needed.hub_span, kept);
                   });
    if (needed.labels)
        copy_index(
            stream, graph, &ordered_labels_index, 0, &indexes.labels,
            [&](struct arrays *kept) { return labels_build(stream, dag, query->labels, kept); });
    return indexes;
}

static struct search_graph graph_to_search(struct gpu_stream *stream, struct graph *graph,
                                           const struct match_query *query)
{
    if (!uses_own_adjacency(graph, query)) {
        struct ranked_indexes indexes = get_ranked_indexes(stream, graph, query);
        const struct ranked_lists &lists = indexes.lists;
        struct csr flat = {lists.offsets, lists.neighbours, 2 * indexes.dag.edges, lists.vertices};
        return {adjacency_of(flat, false), indexes.labels,  indexes.hubs, lists.rank_of,
                lists.vertex_at,           lists.directions};
    }
    struct search_graph own = {};
    own.arcs = lists_of(graph);
    if (const struct gpu_version *undirected = undirected_get(stream, graph))
        own.lists = undirected->lists;
    if (indexes_for(query).labels)
        copy_index(stream, graph, &labels_index, 0, &own.labels, [&](struct arrays *kept) {
            return ranked_labels{
                index_copy(stream, kept, query->labels->of_vertex, graph->vertices)};
        });
    return own;
}

static void take(struct match_state *match, const struct job_piece *piece)
{
    if (match->is_census)
        census_take(&match->census, piece);
    else
        search_take(&match->search, piece);
    match->base.base.finished = false;
    match->base.base.progress = 0;
}

static void close_match(struct stream *base, struct run *run)
{
    struct match_state *match = (struct match_state *)run;
    struct error ignored;
    struct gpu_stream *stream = stream_begin(base, &ignored);
    census_free(stream, &match->census);
    arrays_free(stream, &match->search.arrays);
    stream_end(stream);
    free(match);
}

static struct run *open_match(struct stream *base, const struct job_args *args, struct error *err)
{
    const struct match_query *query = (const struct match_query *)args->query;
    struct graph *graph = args->graph;
    struct match_state *match = (struct match_state *)calloc(1, sizeof *match);
    if (!match) {
        error_no_host_memory(err);
        return NULL;
    }
    struct gpu_stream *stream = stream_begin(base, err);
    if ((match->is_census = query->plan->formula)) {
        struct ranked_indexes indexes = get_ranked_indexes(stream, graph, query);
        if (!stream->failed)
            census_begin(stream, &match->census, graph, query, &indexes.dag, &indexes.lists,
                         &indexes.hubs);
    } else {
        struct search_graph searched = graph_to_search(stream, graph, query);
        if (!stream->failed)
            search_begin(stream, &match->search, graph, query, &searched);
    }
    if (!stream->failed && query->is_distributed) {
        match->base.base.fingerprint = match->is_census
                                           ? census_fingerprint(stream, &match->census)
                                           : search_fingerprint(stream, &match->search);
        match->base.base.finished = true;
    } else if (!stream->failed) {
        struct job_piece whole = {0, 1};
        take(match, &whole);
    }
    if (stream_end(stream))
        return &match->base.base;
    close_match(base, &match->base.base);
    return NULL;
}

/* Several steps of a piece are short, and a rank reports after every call. */
static void run_census(struct gpu_stream *stream, struct census *census, struct match_run *run)
{
    const double least_share_of_slice = 0.25;
    double until = now_ms() + least_share_of_slice * (double)stream->tuning->slice_us / 1000;
    do
        census_step(stream, census, run);
    while (census->pass.is_distributed && !run->base.finished && !stream->failed &&
           now_ms() < until);
}

static bool step(struct stream *base, struct run *under_way, struct chunk *rows, struct error *err)
{
    struct match_run *run = (struct match_run *)under_way;
    struct match_state *match = (struct match_state *)run;
    struct gpu_stream *stream = stream_begin(base, err);
    if (!stream->failed && match->is_census)
        run_census(stream, &match->census, run);
    else if (!stream->failed)
        search_step(stream, &match->search, run, rows);
    return stream_end(stream);
}

static bool take_piece(struct stream *base, struct run *run, const struct job_piece *piece,
                       struct error *err)
{
    struct gpu_stream *stream = stream_begin(base, err);
    take((struct match_state *)run, piece);
    return stream_end(stream);
}

static bool split(struct stream *base, struct run *run, struct job_piece *piece, struct error *err)
{
    struct match_state *match = (struct match_state *)run;
    struct gpu_stream *stream = stream_begin(base, err);
    *piece = {};
    if (!stream->failed && match->is_census)
        census_split(stream, &match->census, piece);
    else if (!stream->failed)
        search_split(stream, &match->search, piece);
    return stream_end(stream);
}

extern "C" const struct job_impl gpu_match = {bytes, NULL,        open_match, step,
                                              NULL,  close_match, take_piece, split};
