/* A PageRank job: its arrays, its slices and its table. */
#include "gpu/graph/places.cuh"
#include "gpu/job.cuh"
#include "gpu/pagerank/table.cuh"
#include "gpu/pagerank/team.cuh"

/* The iterations in a slice follow from these, so that a small graph is not kept waiting for many
 * launches after it has converged, nor other jobs for a large one. */
enum { ARCS_PER_MICROSECOND = 200000, MOST_ITERATIONS_PER_SLICE = 16 };

struct resident_pagerank {
    struct pagerank_run base;
    struct iteration iteration;
    struct row_team team;
    const uint32_t *vertex_at_place; /* Or NULL; see gpu/graph/places.cuh. */
    struct arrays arrays;
};

static const struct index_type pull_csr_index = {.name = "pull CSR", .is_inherited = true};
static const struct index_type pull_weights_index = {.name = "pull weights", .is_inherited = true};

static uint64_t bytes(struct engine *base, const struct job_args *args)
{
    const struct pagerank_query *query = (const struct pagerank_query *)args->query;
    const struct graph *graph = args->graph;
    struct gpu_engine *engine = (struct gpu_engine *)base;
    uint64_t vertices = graph->vertices;
    uint64_t running = vertices * (3 * score_bytes(query->double_precision) +
                                   given_distributions(query) * sizeof(double)) +
                       pull_piece_bound(&engine->tuning, graph) * sizeof(double) +
                       iteration_blocks(engine, graph->vertices) * sizeof(struct block_sums);
    uint64_t sorting = select_rows_bytes(&engine->tuning, vertices, query->double_precision);
    struct index_cost total = {query->places.vertex_at ? places_bytes(graph) : 0,
                               running + sorting + team_bytes(query->partition) +
                                   2 * ARRAYS_SLACK_BYTES};
    add_unless_built(&total, graph, &pull_csr_index, 0, pull_csr_cost(&engine->tuning, graph));
    if (is_weighted(query))
        add_unless_built(&total, graph, &pull_weights_index, 0, pull_weights_cost(graph));
    return total.kept + total.scratch;
}

/* `build(earlier, kept)` makes the index if the graph lacks it. Ranks must number the vertices
 * alike, whatever each has inherited, so a distributed job starts from nothing. */
template <class View, class Build>
static const View *index_get(struct gpu_stream *stream, struct graph *graph,
                             const struct pagerank_query *query, const struct index_type *type,
                             Build build)
{
    if (query->partition.ranks)
        inherited_drop(stream, graph, type, 0);
    const View *view = gpu_index_get<View>(stream, graph, type, 0, [&](struct arrays *kept) {
        struct inherited earlier = inherited_get(graph, type, 0);
        View built = build(earlier, kept);
        inherited_release(stream, &earlier);
        return built;
    });
    if (view)
        inherited_drop(stream, graph, type, 0);
    return view;
}

static void begin(struct gpu_stream *stream, struct resident_pagerank *run,
                  const struct job_args *args)
{
    const struct pagerank_query *query = (const struct pagerank_query *)args->query;
    struct graph *graph = args->graph;
    run->base = pagerank_begin(graph, query);
    if (run->base.base.finished)
        return;
    const struct pull_csr *pull =
        index_get<struct pull_csr>(stream, graph, query, &pull_csr_index,
                                   [&](const struct inherited &earlier, struct arrays *kept) {
                                       return pull_csr_build(stream, graph, earlier, kept);
                                   });
    const struct pull_weights *weights = NULL;
    if (is_weighted(query))
        weights = index_get<struct pull_weights>(
            stream, graph, query, &pull_weights_index,
            [&](const struct inherited &earlier, struct arrays *kept) {
                return pull_weights_build(stream, graph, pull, query, earlier, kept);
            });
    run->vertex_at_place = places_get(stream, graph, query->places).vertex_at;
    if (!pull || stream->failed)
        return;

    struct iteration *it = &run->iteration;
    it->pull = *pull;
    it->own = team_join(stream, &run->team, query->partition, pull);
    it->weights = weights ? *weights : pull_weights{NULL, pull->out_degrees};
    auto spread = [&](struct distribution given) {
        return dense_probabilities(stream, &run->arrays, pull->vertices, pull->number_of, given);
    };
    it->personalization = spread(query->personalization);
    it->dangling = query->dangling.count ? spread(query->dangling) : it->personalization;
    it->damping = query->damping;
    it->tolerance = query->tolerance;
    it->is_double = query->double_precision;
    iteration_arrange(stream->engine, it);
    uint64_t bytes = pull->vertices * score_bytes(it->is_double);
    it->scores = arrays_add_bytes(stream, &run->arrays, bytes);
    for (void *&contributions : it->contributions)
        contributions = arrays_add_bytes(stream, &run->arrays, bytes);
    it->piece_sums = arrays_add<double>(stream, &run->arrays, pull->piece_count);
    it->block_sums = arrays_add<struct block_sums>(stream, &run->arrays, it->blocks);
    it->state = arrays_add_zeroed<struct iteration_state>(stream, &run->arrays, 1);
    double *start = spread(query->start);
    iteration_start(stream, it, start);
    arrays_remove(stream, &run->arrays, start);
    if (is_distributed(&run->team))
        run->base.base.fingerprint = team_fingerprint(stream, &run->team, it);
}

/* Queues a slice's worth of iterations, and waits for them. */
static bool advance(void *context, struct pagerank_run *base)
{
    struct gpu_stream *stream = (struct gpu_stream *)context;
    const struct resident_pagerank *run = (struct resident_pagerank *)base;
    const struct iteration *it = &run->iteration;
    uint64_t affordable =
        stream->tuning->slice_us * ARCS_PER_MICROSECOND / (it->pull.arcs + it->pull.vertices) + 1;
    uint64_t count = smaller<uint64_t>(smaller<uint64_t>(affordable, MOST_ITERATIONS_PER_SLICE),
                                       base->max_iterations - base->iterations);
    for (uint32_t i = 0; i < (base->is_distributed ? 1 : count); i++)
        iteration_queue(stream, it, base->iterations + i);
    struct iteration_state state = base->is_distributed ? team_exchange(stream, &run->team, it)
                                                        : stream_read(stream, it->state);
    if (!stream->failed)
        pagerank_record(base, state.iterations, state.residual);
    return !stream->failed;
}

static void step(struct gpu_stream *stream, struct pagerank_run *run, struct chunk *)
{
    pagerank_slice(run, 0, advance, stream);
}

static void fill_rows(struct gpu_stream *stream, struct resident_pagerank *run, struct chunk *rows)
{
    const struct iteration *it = &run->iteration;
    select_rows(stream, it->pull.vertices, it->pull.number_of, run->vertex_at_place, it->scores,
                it->is_double, rows);
}

static void release(struct gpu_stream *stream, struct resident_pagerank *run)
{
    arrays_free(stream, &run->arrays);
    team_free(&run->team);
}

extern "C" const struct job_impl gpu_pagerank = {
    bytes,
    NULL,
    gpu_open<resident_pagerank, begin, release>,
    gpu_entry<step>::call,
    gpu_entry<fill_rows>::call,
    gpu_close<resident_pagerank, release>,
};
