/* A PageRank job: its arrays, its slices and its table. */
#include "gpu/rank/rank.cuh"

#include "gpu/graph/places.cuh"
#include "gpu/rank/table.cuh"
#include "gpu/rank/team.cuh"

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
    struct form_cost total = {query->places.vertex_at ? places_bytes(graph) : 0,
                              running + sorting + team_bytes(query->share) +
                                  2 * ARRAYS_SLACK_BYTES};
    add_unless_built(&total, graph, FORM_PULL_LISTS, pull_lists_cost(&engine->tuning, graph));
    if (query->weights)
        add_unless_built(&total, graph, FORM_PULL_WEIGHTS, pull_weights_cost(graph));
    return total.kept + total.scratch;
}

static void begin(struct gpu_lane *lane, struct graph *graph, const struct pagerank_query *query,
                  struct gpu_pagerank *run)
{
    const struct pull_lists *lists =
        gpu_form_get<struct pull_lists>(lane, graph, FORM_PULL_LISTS, [&](struct arrays *kept) {
            return pull_lists_build(lane, graph, kept);
        });
    const struct pull_weights *weights = NULL;
    if (query->weights)
        weights = gpu_form_get<struct pull_weights>(
            lane, graph, FORM_PULL_WEIGHTS, [&](struct arrays *kept) {
                return pull_weights_build(lane, graph, lists, query->weights, kept);
            });
    run->vertex_at_place = places_get(lane, graph, query->places).vertex_at;
    if (!lists || lane->failed)
        return;

    struct iteration *it = &run->iteration;
    it->lists = *lists;
    it->own = team_form(lane, &run->team, query->share, lists);
    it->weights = weights ? *weights : pull_weights{NULL, lists->out_degrees};
    auto spread = [&](struct distribution given) {
        return dense_shares(lane, &run->arrays, lists->vertices, lists->rank_of, given);
    };
    it->personalization = spread(query->personalization);
    it->dangling = query->dangling.count ? spread(query->dangling) : it->personalization;
    it->damping = query->damping;
    it->tolerance = query->tolerance;
    it->is_double = query->double_precision;
    iteration_arrange(lane->engine, it);
    uint64_t bytes = lists->vertices * score_bytes(it->is_double);
    it->scores = arrays_add_bytes(lane, &run->arrays, bytes);
    for (void *&offers : it->offers)
        offers = arrays_add_bytes(lane, &run->arrays, bytes);
    it->piece_sums = arrays_add<double>(lane, &run->arrays, lists->piece_count);
    it->block_sums = arrays_add<struct block_sums>(lane, &run->arrays, it->blocks);
    it->state = arrays_add_zeroed<struct iteration_state>(lane, &run->arrays, 1);
    double *start = spread(query->start);
    iteration_start(lane, it, start);
    arrays_remove(lane, &run->arrays, start);
    if (is_shared(&run->team))
        run->base.fingerprint = team_fingerprint(lane, &run->team, it);
}

struct pagerank_run *gpu_pagerank_prepare(struct lane *base, struct graph *graph,
                                          const struct pagerank_query *query, struct error *err)
{
    struct gpu_pagerank *run = (struct gpu_pagerank *)calloc(1, sizeof *run);
    if (!run) {
        error_no_host_memory(err);
        return NULL;
    }
    struct gpu_lane *lane = lane_begin(base, err);
    run->max_iterations = query->max_iterations;
    run->base.finished = run->base.converged = graph->vertices == 0;
    if (graph->vertices)
        begin(lane, graph, query, run);
    if (lane_end(lane))
        return &run->base;
    gpu_pagerank_free(base, &run->base);
    return NULL;
}

bool gpu_pagerank_run(struct lane *base, struct pagerank_run *run, struct error *err)
{
    struct gpu_lane *lane = lane_begin(base, err);
    const struct iteration *it = &((struct gpu_pagerank *)run)->iteration;
    const struct row_team *team = &((struct gpu_pagerank *)run)->team;
    uint32_t most = ((struct gpu_pagerank *)run)->max_iterations;
    uint64_t affordable =
        lane->tuning->slice_us * ARCS_PER_MICROSECOND / (it->lists.arcs + it->lists.vertices) + 1;
    uint64_t count = smaller<uint64_t>(smaller<uint64_t>(affordable, MOST_ITERATIONS_PER_SLICE),
                                       most - run->iterations);
    for (uint32_t i = 0; i < (is_shared(team) ? 1 : count); i++)
        iteration_queue(lane, it, run->iterations + i);
    struct iteration_state state =
        is_shared(team) ? team_exchange(lane, team, it) : lane_read(lane, it->state);
    if (!lane->failed) {
        run->converged = state.has_converged;
        run->finished = run->converged || state.iterations == most;
        run->iterations = state.iterations;
        run->residual = state.residual;
    }
    return lane_end(lane);
}

bool gpu_pagerank_rows(struct lane *base, struct pagerank_run *run_base, struct pagerank_rows *rows,
                       struct error *err)
{
    struct gpu_lane *lane = lane_begin(base, err);
    const struct gpu_pagerank *run = (struct gpu_pagerank *)run_base;
    const struct iteration *it = &run->iteration;
    select_rows(lane, it->lists.vertices, it->lists.rank_of, run->vertex_at_place, it->scores,
                it->is_double, rows);
    return lane_end(lane);
}

void gpu_pagerank_free(struct lane *base, struct pagerank_run *run)
{
    struct error ignored;
    struct gpu_lane *lane = lane_begin(base, &ignored);
    arrays_free(lane, &((struct gpu_pagerank *)run)->arrays);
    lane_end(lane);
    team_free(&((struct gpu_pagerank *)run)->team);
    free(run);
}
