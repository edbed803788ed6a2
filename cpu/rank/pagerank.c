#include "cpu/rank/pagerank.h"

#include "cpu/rank/pull_weights.h"
#include "cpu/rank/score_rows.h"

struct cpu_pagerank {
    struct pagerank_run base;
    double tolerance;
    uint32_t max_iterations;
    struct sweep sweep;
    uint64_t next_piece, next_unit; /* Of the iteration under way. */
    struct arrays arrays;           /* The run itself is the first of them. */
};

struct spreading {
    struct distribution distribution;
    const uint32_t *numbers;
    double *shares;
};

static size_t score_bytes(const struct pagerank_query *query)
{
    return query->double_precision ? sizeof(double) : sizeof(float);
}

uint64_t cpu_pagerank_bytes(struct engine *engine, struct graph *base,
                            const struct pagerank_query *query)
{
    const struct cpu_tuning *tuning = &cpu_engine_of(engine)->tuning;
    const struct cpu_graph *graph = (const struct cpu_graph *)base;
    struct form_cost forms = pull_lists_cost(tuning, graph);
    if (query->weights)
        forms = form_costs_joined(forms, pull_weights_cost(graph));
    uint32_t units = pull_units_for(&graph->adjacency);
    uint32_t distributions =
        !!query->personalization.count + !!query->dangling.count + !!query->start.count;
    uint64_t working = array_bytes(1, sizeof(struct cpu_pagerank)) +
                       3 * array_bytes(base->vertices, score_bytes(query)) +
                       distributions * array_bytes(base->vertices, sizeof(double)) +
                       array_bytes(units, sizeof(double)) +
                       array_bytes(units, sizeof(struct unit_sums)) +
                       score_rows_bytes(tuning, base->vertices, query->double_precision);
    return form_cost_peak(forms, working);
}

static void spread_shares(void *context, struct share share)
{
    const struct spreading *spreading = context;
    const struct distribution *distribution = &spreading->distribution;
    for (uint64_t i = share.begin; i < share.end; i++)
        spreading->shares[spreading->numbers[distribution->vertices[i]]] = distribution->shares[i];
}

/* Every vertex's share, or NULL if the default applies. */
static const double *spread_out(struct call *call, struct arrays *arrays,
                                const struct pull_lists *pull, struct distribution distribution)
{
    if (distribution.count == 0)
        return NULL;
    struct spreading spreading = {
        distribution, pull->numbers,
        arrays_add_zeroed(call, arrays, pull->sources.vertices, sizeof(double))};
    team_for(call, distribution.count, spread_shares, &spreading);
    return spreading.shares;
}

static bool start_sweep(struct call *call, struct arrays *arrays, struct sweep *sweep,
                        const struct pagerank_query *query)
{
    const struct pull_lists *pull = sweep->pull;
    uint32_t vertices = pull->sources.vertices;
    sweep->damping = query->damping;
    sweep->precise = query->double_precision;
    sweep->scores = arrays_add(call, arrays, vertices, score_bytes(query));
    sweep->offers = arrays_add(call, arrays, vertices, score_bytes(query));
    sweep->next_offers = arrays_add(call, arrays, vertices, score_bytes(query));
    sweep->piece_sums = arrays_add(call, arrays, sweep_pieces(&pull->sources), sizeof(double));
    sweep->unit_sums = arrays_add(call, arrays, pull->units, sizeof *sweep->unit_sums);
    sweep->personalization = spread_out(call, arrays, pull, query->personalization);
    sweep->dangling = query->dangling.count ? spread_out(call, arrays, pull, query->dangling)
                                            : sweep->personalization;
    struct arrays scratch = {0};
    sweep->start = spread_out(call, &scratch, pull, query->start);
    if (team_for_shares(call, pull->units, 1, sweep_start_units, sweep))
        sweep_turn(sweep);
    sweep->start = NULL;
    arrays_free(call, &scratch);
    return !call->failed;
}

struct pagerank_run *cpu_pagerank_prepare(struct lane *lane, struct graph *base,
                                          const struct pagerank_query *query, struct error *err)
{
    struct call call = call_on(lane, err);
    struct cpu_graph *graph = (struct cpu_graph *)base;
    const struct pull_lists *pull = pull_lists_get(&call, graph);
    const struct pull_weights *weights =
        query->weights ? pull_weights_get(&call, graph, pull, query->weights) : NULL;
    struct arrays arrays = {0};
    struct cpu_pagerank *run = arrays_add(&call, &arrays, 1, sizeof *run);
    if (!run)
        return NULL;
    *run = (struct cpu_pagerank){
        .base = {.finished = base->vertices == 0, .converged = base->vertices == 0},
        .tolerance = query->tolerance,
        .max_iterations = query->max_iterations,
        .sweep = {.pull = pull,
                  .shares = weights ? weights->shares : NULL,
                  .divisors = weights ? weights->has_weight : pull->out_degrees},
        .arrays = arrays,
    };
    if (start_sweep(&call, &run->arrays, &run->sweep, query))
        return &run->base;
    arrays_free(&call, &run->arrays);
    return NULL;
}

static void end_iteration(struct cpu_pagerank *run)
{
    run->next_piece = run->next_unit = 0;
    run->base.residual = sweep_turn(&run->sweep);
    run->base.iterations++;
    run->base.converged = run->base.residual < run->tolerance;
    run->base.finished = run->base.converged || run->base.iterations == run->max_iterations;
}

bool cpu_pagerank_run(struct lane *lane, struct pagerank_run *base, struct error *err)
{
    struct call call = call_on(lane, err);
    struct cpu_pagerank *run = (struct cpu_pagerank *)base;
    struct sweep *sweep = &run->sweep;
    uint64_t pieces = sweep_pieces(&sweep->pull->sources), units = sweep->pull->units;
    /* A phase begun just before this may run for a whole slice more. */
    double last_start_ms = now_ms() + call.tuning->slice_ms / 2;
    do {
        if (run->next_piece < pieces)
            team_slice(&call, &run->next_piece, pieces, sweep_sum_pieces, sweep);
        else if (team_slice(&call, &run->next_unit, units, sweep_update_units, sweep) &&
                 run->next_unit == units)
            end_iteration(run);
    } while (!call.failed && !base->finished && now_ms() < last_start_ms);
    return !call.failed;
}

bool cpu_pagerank_rows(struct lane *lane, struct pagerank_run *run, struct pagerank_rows *rows,
                       struct error *err)
{
    struct call call = call_on(lane, err);
    return rows->count == 0 || score_rows_fill(&call, &((struct cpu_pagerank *)run)->sweep, rows);
}

void cpu_pagerank_free(struct lane *lane, struct pagerank_run *run)
{
    struct call call = call_on(lane, NULL);
    arrays_free(&call, &((struct cpu_pagerank *)run)->arrays);
}
