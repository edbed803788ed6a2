/* A PageRank job: its arrays, its slices and its table. */
#include "gpu/rank/rank.cuh"

#include "gpu/rank/iterate.cuh"
#include "gpu/sort/sort.cuh"

/* The iterations in a slice follow from these, so that a small graph is not kept waiting for many
 * launches after it has converged, nor other jobs for a large one. */
enum { ARCS_PER_MICROSECOND = 200000, MOST_ITERATIONS_PER_SLICE = 16 };

struct gpu_pagerank {
    struct pagerank_run base;
    struct iteration iteration;
    uint32_t max_iterations;
    struct arrays arrays;
};

static __global__ void spread_shares(struct distribution sparse, const uint32_t *rank_of,
                                     double *dense)
{
    uint64_t i = thread_index();
    if (i < sparse.count)
        dense[rank_of[sparse.vertices[i]]] = sparse.shares[i];
}

/* NULL for the default. */
static double *dense_shares(struct gpu_lane *lane, struct gpu_pagerank *run,
                            struct distribution given)
{
    if (!given.count)
        return NULL;
    const struct pull_lists &lists = run->iteration.lists;
    struct arrays scratch = {};
    double *dense = arrays_add_zeroed<double>(lane, &run->arrays, lists.vertices);
    uint32_t *vertices = arrays_add<uint32_t>(lane, &scratch, given.count);
    double *shares = arrays_add<double>(lane, &scratch, given.count);
    lane_upload(lane, vertices, given.vertices, given.count * sizeof *vertices);
    lane_upload(lane, shares, given.shares, given.count * sizeof *shares);
    launch_each(lane, spread_shares, given.count, distribution{given.count, vertices, shares},
                lists.rank_of, dense);
    arrays_free(lane, &scratch);
    return dense;
}

static uint64_t score_bytes(bool is_double)
{
    return is_double ? sizeof(double) : sizeof(float);
}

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
    uint64_t sorting = 2 * vertices * (sizeof(uint64_t) + sizeof(uint32_t)) +
                       adaptive_sort_bytes(&engine->tuning, vertices) +
                       primitive_scratch_bytes(vertices);
    struct form_cost total = {0, running + sorting + 2 * ARRAYS_SLACK_BYTES};
    add_unless_built(&total, graph, FORM_PULL_LISTS, pull_lists_cost(&engine->tuning, graph));
    if (query->weights)
        add_unless_built(&total, graph, FORM_PULL_WEIGHTS, pull_weights_cost(graph));
    return total.kept + total.scratch;
}

static void begin(struct gpu_lane *lane, struct graph *base, const struct pagerank_query *query,
                  struct gpu_pagerank *run)
{
    const struct gpu_graph *graph = (const struct gpu_graph *)base;
    const struct pull_lists *lists =
        gpu_form_get<struct pull_lists>(lane, base, FORM_PULL_LISTS, [&](struct arrays *kept) {
            return pull_lists_build(lane, graph, kept);
        });
    const struct pull_weights *weights = NULL;
    if (query->weights)
        weights = gpu_form_get<struct pull_weights>(
            lane, base, FORM_PULL_WEIGHTS, [&](struct arrays *kept) {
                return pull_weights_build(lane, graph, lists, query->weights, kept);
            });
    if (!lists || lane->failed)
        return;

    struct iteration *it = &run->iteration;
    it->lists = *lists;
    it->weights = weights ? *weights : pull_weights{NULL, lists->out_degrees};
    it->personalization = dense_shares(lane, run, query->personalization);
    it->dangling =
        query->dangling.count ? dense_shares(lane, run, query->dangling) : it->personalization;
    it->damping = query->damping;
    it->tolerance = query->tolerance;
    it->is_double = query->double_precision;
    uint64_t room = near_offer_bytes(lane->engine);
    it->near_offers = (uint32_t)smaller<uint64_t>(lists->heavy, room / score_bytes(it->is_double));
    uint64_t bytes = lists->vertices * score_bytes(it->is_double);
    it->scores = arrays_add_bytes(lane, &run->arrays, bytes);
    for (void *&offers : it->offers)
        offers = arrays_add_bytes(lane, &run->arrays, bytes);
    it->piece_sums = arrays_add<double>(lane, &run->arrays, lists->piece_count);
    it->blocks = iteration_blocks(lane->engine, lists->vertices);
    it->block_sums = arrays_add<struct block_sums>(lane, &run->arrays, it->blocks);
    it->state = arrays_add_zeroed<struct iteration_state>(lane, &run->arrays, 1);
    double *start = dense_shares(lane, run, query->start);
    iteration_start(lane, it, start);
    arrays_remove(lane, &run->arrays, start);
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
    uint32_t most = ((struct gpu_pagerank *)run)->max_iterations;
    uint64_t affordable =
        lane->tuning->slice_us * ARCS_PER_MICROSECOND / (it->lists.arcs + it->lists.vertices) + 1;
    uint64_t count = smaller<uint64_t>(smaller<uint64_t>(affordable, MOST_ITERATIONS_PER_SLICE),
                                       most - run->iterations);
    for (uint32_t i = 0; i < count; i++)
        iteration_queue(lane, it, run->iterations + i);
    struct iteration_state state = lane_read(lane, it->state);
    if (!lane->failed)
        *run = {state.has_converged || state.iterations == most, state.has_converged != 0,
                state.iterations, state.residual};
    return lane_end(lane);
}

/* Scores are not negative, so their bits have their order; the complement makes that falling. */
template <class Bits>
static __global__ void make_row_keys(struct pull_lists lists, const Bits *scores, Bits *keys,
                                     uint32_t *vertices)
{
    uint64_t vertex = thread_index();
    if (vertex < lists.vertices) {
        keys[vertex] = ~scores[lists.rank_of[vertex]];
        vertices[vertex] = (uint32_t)vertex;
    }
}

template <class Score, class Bits>
static __global__ void read_row_keys(const Bits *keys, uint64_t count, double *scores)
{
    uint64_t row = thread_index();
    if (row >= count)
        return;
    Bits bits = ~keys[row];
    Score score;
    memcpy(&score, &bits, sizeof score);
    scores[row] = score;
}

template <class Score, class Bits>
static void select_rows(struct gpu_lane *lane, const struct iteration *it,
                        struct pagerank_rows *rows)
{
    uint32_t count = it->lists.vertices;
    struct arrays scratch = {};
    double_array<Bits> keys = double_array_add<Bits>(lane, &scratch, count);
    double_array<uint32_t> vertices = double_array_add<uint32_t>(lane, &scratch, count);
    launch_each(lane, make_row_keys<Bits>, count, it->lists, (const Bits *)it->scores, keys.current,
                vertices.current);
    sort_numbered(lane, &keys, &vertices, count);
    arrays_remove(lane, &scratch, keys.spare);
    double *scores = arrays_add<double>(lane, &scratch, rows->count);
    if (!lane->failed) {
        launch_each(lane, read_row_keys<Score, Bits>, rows->count, keys.current + rows->first,
                    rows->count, scores);
        lane_download(lane, rows->vertices, vertices.current + rows->first,
                      rows->count * sizeof *rows->vertices);
        lane_download(lane, rows->scores, scores, rows->count * sizeof *scores);
    }
    arrays_free(lane, &scratch);
}

bool gpu_pagerank_rows(struct lane *base, struct pagerank_run *run, struct pagerank_rows *rows,
                       struct error *err)
{
    struct gpu_lane *lane = lane_begin(base, err);
    const struct iteration *it = &((struct gpu_pagerank *)run)->iteration;
    if (rows->count)
        (it->is_double ? select_rows<double, uint64_t> : select_rows<float, uint32_t>)(lane, it,
                                                                                       rows);
    return lane_end(lane);
}

void gpu_pagerank_free(struct lane *base, struct pagerank_run *run)
{
    struct error ignored;
    struct gpu_lane *lane = lane_begin(base, &ignored);
    arrays_free(lane, &((struct gpu_pagerank *)run)->arrays);
    lane_end(lane);
    free(run);
}
