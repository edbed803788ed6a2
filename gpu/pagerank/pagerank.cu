/* A PageRank job: its arrays, its slices and its table. */
#include "gpu/rank_list/rank.cuh"

#include "gpu/graph/places.cuh"
#include "gpu/pagerank/table.cuh"
#include "gpu/pagerank/team.cuh"

/* The iterations in a slice follow from these, so that a small graph is not kept waiting for many
 * launches after it has converged, nor other jobs for a large one. */
enum { ARCS_PER_MICROSECOND = 200000, MOST_ITERATIONS_PER_SLICE = 16 };

struct gpu_pagerank {
    struct pagerank_run base;
    struct iteration iteration;
    struct row_team team;
    uint32_t max_iterations;
    const uint32_t *vertex_at_place; /* Or NULL; see gpu/graph/places.cuh. */
    struct arrays arrays;
};

static const struct index_type pull_csr_index = {"pull CSR"};
static const struct index_type pull_weights_index = {"pull weights"};

uint64_t gpu_pagerank_bytes(struct engine *base, struct graph *graph,
                            const struct pagerank_query *query)
{
    struct gpu_engine *engine = (struct gpu_engine *)base;
    uint64_t vertices = graph->vertices;
    uint64_t given =
        !!query->personalization.count + !!query->dangling.count + !!query->start.count;
    uint64_t running =
        vertices * (3 * score_bytes(query->double_precision) + given * sizeof(double)) +
        pull_piece_bound(&engine->tuning, graph) * sizeof(double) +
        iteration_blocks(engine, graph->vertices) * sizeof(struct block_sums);
    uint64_t sorting = select_rows_bytes(&engine->tuning, vertices, query->double_precision);
    struct index_cost total = {query->places.vertex_at ? places_bytes(graph) : 0,
                               running + sorting + team_bytes(query->partition) +
                                   2 * ARRAYS_SLACK_BYTES};
    add_unless_built(&total, graph, &pull_csr_index, 0, pull_csr_cost(&engine->tuning, graph));
    if (query->weights)
        add_unless_built(&total, graph, &pull_weights_index, 0, pull_weights_cost(graph));
    return total.kept + total.scratch;
}

static void begin(struct gpu_stream *stream, struct graph *graph,
                  const struct pagerank_query *query, struct gpu_pagerank *run)
{
    const struct pull_csr *lists =
        gpu_index_get<struct pull_csr>(stream, graph, &pull_csr_index, 0, [&](struct arrays *kept) {
            return pull_csr_build(stream, graph, kept);
        });
    const struct pull_weights *weights = NULL;
    if (query->weights)
        weights = gpu_index_get<struct pull_weights>(
            stream, graph, &pull_weights_index, 0, [&](struct arrays *kept) {
                return pull_weights_build(stream, graph, lists, query->weights, kept);
            });
    run->vertex_at_place = places_get(stream, graph, query->places).vertex_at;
    if (!lists || stream->failed)
        return;

    struct iteration *it = &run->iteration;
    it->lists = *lists;
    it->own = team_join(stream, &run->team, query->partition, lists);
    it->weights = weights ? *weights : pull_weights{NULL, lists->out_degrees};
    auto spread = [&](struct distribution given) {
        return dense_shares(stream, &run->arrays, lists->vertices, lists->rank_of, given);
    };
    it->personalization = spread(query->personalization);
    it->dangling = query->dangling.count ? spread(query->dangling) : it->personalization;
    it->damping = query->damping;
    it->tolerance = query->tolerance;
    it->is_double = query->double_precision;
    iteration_arrange(stream->engine, it);
    uint64_t bytes = lists->vertices * score_bytes(it->is_double);
    it->scores = arrays_add_bytes(stream, &run->arrays, bytes);
    for (void *&contributions : it->contributions)
        contributions = arrays_add_bytes(stream, &run->arrays, bytes);
    it->piece_sums = arrays_add<double>(stream, &run->arrays, lists->piece_count);
    it->block_sums = arrays_add<struct block_sums>(stream, &run->arrays, it->blocks);
    it->state = arrays_add_zeroed<struct iteration_state>(stream, &run->arrays, 1);
    double *start = spread(query->start);
    iteration_start(stream, it, start);
    arrays_remove(stream, &run->arrays, start);
    if (is_distributed(&run->team))
        run->base.fingerprint = team_fingerprint(stream, &run->team, it);
}

struct pagerank_run *gpu_pagerank_prepare(struct stream *base, struct graph *graph,
                                          const struct pagerank_query *query, struct error *err)
{
    struct gpu_pagerank *run = (struct gpu_pagerank *)calloc(1, sizeof *run);
    if (!run) {
        error_no_host_memory(err);
        return NULL;
    }
    struct gpu_stream *stream = stream_begin(base, err);
    run->max_iterations = query->max_iterations;
    run->base.finished = run->base.converged = graph->vertices == 0;
    if (graph->vertices)
        begin(stream, graph, query, run);
    if (stream_end(stream))
        return &run->base;
    gpu_pagerank_free(base, &run->base);
    return NULL;
}

bool gpu_pagerank_run(struct stream *base, struct pagerank_run *run, struct error *err)
{
    struct gpu_stream *stream = stream_begin(base, err);
    const struct iteration *it = &((struct gpu_pagerank *)run)->iteration;
    const struct row_team *team = &((struct gpu_pagerank *)run)->team;
    uint32_t most = ((struct gpu_pagerank *)run)->max_iterations;
    uint64_t affordable =
        stream->tuning->slice_us * ARCS_PER_MICROSECOND / (it->lists.arcs + it->lists.vertices) + 1;
    uint64_t count = smaller<uint64_t>(smaller<uint64_t>(affordable, MOST_ITERATIONS_PER_SLICE),
                                       most - run->iterations);
    for (uint32_t i = 0; i < (is_distributed(team) ? 1 : count); i++)
        iteration_queue(stream, it, run->iterations + i);
    struct iteration_state state =
        is_distributed(team) ? team_exchange(stream, team, it) : stream_read(stream, it->state);
    if (!stream->failed) {
        run->converged = state.has_converged;
        run->finished = run->converged || state.iterations == most;
        run->iterations = state.iterations;
        run->residual = state.residual;
    }
    return stream_end(stream);
}

bool gpu_pagerank_rows(struct stream *base, struct pagerank_run *run_base,
                       struct pagerank_rows *rows, struct error *err)
{
    struct gpu_stream *stream = stream_begin(base, err);
    const struct gpu_pagerank *run = (struct gpu_pagerank *)run_base;
    const struct iteration *it = &run->iteration;
    select_rows(stream, it->lists.vertices, it->lists.rank_of, run->vertex_at_place, it->scores,
                it->is_double, rows);
    return stream_end(stream);
}

void gpu_pagerank_free(struct stream *base, struct pagerank_run *run)
{
    struct error ignored;
    struct gpu_stream *stream = stream_begin(base, &ignored);
    arrays_free(stream, &((struct gpu_pagerank *)run)->arrays);
    stream_end(stream);
    team_free(&((struct gpu_pagerank *)run)->team);
    free(run);
}
