#include "jobs/pagerank/pagerank.h"
#include "cpu/graph/fingerprint.h"
#include "cpu/pagerank/exchange.h"
#include "cpu/pagerank/pull_weights.h"
#include "cpu/pagerank/score_rows.h"

struct cpu_pagerank {
    struct pagerank_run base;
    struct id_places places;
    struct sweep sweep;
    struct sweep_part part;
    struct exchange exchange;       /* Zeroed unless the run is distributed. */
    uint64_t next_piece, next_unit; /* Of the iteration under way. */
    struct arrays arrays;           /* The run itself is the first of them. */
};

struct spreading {
    struct distribution distribution;
    const uint32_t *numbers;
    double *probabilities;
};

static uint64_t bytes(struct engine *engine, const struct job_args *args)
{
    const struct pagerank_query *query = args->query;
    const struct graph *base = args->graph;
    const struct cpu_tuning *tuning = &cpu_engine_of(engine)->tuning;
    const struct cpu_graph *graph = (const struct cpu_graph *)base;
    struct index_cost indexes = pull_csr_cost(tuning, graph, query->places);
    if (is_weighted(query))
        indexes = index_costs_joined(indexes, pull_weights_cost(tuning, graph, query->places));
    uint32_t units = pull_units_for(&graph->lists);
    uint64_t working = array_bytes(1, sizeof(struct cpu_pagerank)) +
                       3 * array_bytes(base->vertices, score_bytes(query->double_precision)) +
                       given_distributions(query) * array_bytes(base->vertices, sizeof(double)) +
                       array_bytes(units, sizeof(double)) +
                       array_bytes(units, sizeof(struct unit_sums)) +
                       score_rows_bytes(tuning, base->vertices, query->double_precision);
    if (query->partition.ranks)
        working += array_bytes(query->partition.ranks + 1, sizeof(uint64_t));
    return index_cost_peak(indexes, working);
}

static void spread_probabilities(void *context, struct team_range range)
{
    const struct spreading *spreading = context;
    const struct distribution *distribution = &spreading->distribution;
    for (uint64_t i = range.begin; i < range.end; i++)
        spreading->probabilities[spreading->numbers[distribution->vertices[i]]] =
            distribution->probabilities[i];
}

/* Every vertex's probability, or NULL if the default applies. */
static const double *spread_out(struct call *call, struct arrays *arrays,
                                const struct pull_csr *pull, struct distribution distribution)
{
    if (distribution.count == 0)
        return NULL;
    struct spreading spreading = {
        distribution, pull->numbers,
        arrays_add_zeroed(call, arrays, pull->sources.vertices, sizeof(double))};
    team_for(call, distribution.count, spread_probabilities, &spreading);
    return spreading.probabilities;
}

static bool start_sweep(struct call *call, struct arrays *arrays, struct sweep *sweep,
                        const struct pagerank_query *query)
{
    const struct pull_csr *pull = sweep->pull;
    uint32_t vertices = pull->sources.vertices;
    sweep->damping = query->damping;
    sweep->precise = query->double_precision;
    sweep->scores = arrays_add(call, arrays, vertices, score_bytes(query->double_precision));
    sweep->contributions = arrays_add(call, arrays, vertices, score_bytes(query->double_precision));
    sweep->next_contributions =
        arrays_add(call, arrays, vertices, score_bytes(query->double_precision));
    sweep->piece_sums = arrays_add(call, arrays, sweep_pieces(&pull->sources), sizeof(double));
    sweep->unit_sums = arrays_add(call, arrays, pull->units, sizeof *sweep->unit_sums);
    sweep->personalization = spread_out(call, arrays, pull, query->personalization);
    sweep->dangling = query->dangling.count ? spread_out(call, arrays, pull, query->dangling)
                                            : sweep->personalization;
    struct arrays scratch = {0};
    sweep->start = spread_out(call, &scratch, pull, query->start);
    if (team_for_ranges(call, pull->units, 1, sweep_start_units, sweep))
        sweep_turn(sweep);
    sweep->start = NULL;
    arrays_free(call, &scratch);
    return !call->failed;
}

/* It follows the id places, which the sizes of the graph say nothing about. */
static uint64_t numbering_fingerprint(const struct pull_csr *pull)
{
    uint64_t sum = 0;
    for (uint32_t number = 0; number < pull->sources.vertices; number++)
        sum += fingerprint_add(number, pull->graph_vertices[number]);
    return sum;
}

static void take_part(struct call *call, struct cpu_pagerank *run, const struct graph *graph,
                      const struct pagerank_query *query)
{
    uint32_t ranks = query->partition.ranks;
    run->part = sweep_part_of(run->sweep.pull, query->partition);
    run->next_piece = run->part.first_piece;
    run->next_unit = run->part.first_unit;
    if (ranks == 0)
        return;
    run->exchange =
        (struct exchange){ranks, arrays_add(call, &run->arrays, ranks + 1, sizeof(uint64_t))};
    const uint64_t choices[] = {ranks, numbering_fingerprint(run->sweep.pull),
                                query->double_precision};
    run->base.base.fingerprint =
        job_fingerprint("cpu pagerank", graph, choices, sizeof choices / sizeof *choices);
}

static struct run *open_run(struct stream *stream, const struct job_args *args, struct error *err)
{
    const struct pagerank_query *query = args->query;
    struct call call = call_on(stream, err);
    struct cpu_graph *graph = (struct cpu_graph *)args->graph;
    const struct pull_csr *pull = pull_csr_get(&call, graph, query->places);
    const struct pull_weights *weights =
        is_weighted(query) ? pull_weights_get(&call, graph, pull, query) : NULL;
    struct arrays arrays = {0};
    struct cpu_pagerank *run = arrays_add(&call, &arrays, 1, sizeof *run);
    if (!run)
        return NULL;
    *run = (struct cpu_pagerank){
        .base = pagerank_begin(args->graph, query),
        .places = query->places,
        .sweep = {.pull = pull,
                  .probabilities = weights ? weights->probabilities : NULL,
                  .divisors = weights ? weights->has_weight : pull->out_degrees},
        .arrays = arrays,
    };
    take_part(&call, run, args->graph, query);
    if (start_sweep(&call, &run->arrays, &run->sweep, query))
        return &run->base.base;
    arrays_free(&call, &run->arrays);
    return NULL;
}

static void end_iteration(struct call *call, struct peers *peers, struct cpu_pagerank *run)
{
    bool has_peers = run->exchange.ranks > 1;
    if (has_peers && !exchange_contributions(call, peers, run->exchange, &run->sweep))
        return;
    run->next_piece = run->part.first_piece;
    run->next_unit = run->part.first_unit;
    pagerank_record(&run->base, run->base.iterations + 1, sweep_turn(&run->sweep));
    if (has_peers && run->base.base.finished)
        exchange_scores(call, peers, run->exchange, &run->sweep);
}

struct slice {
    struct call call;
    struct peers *peers;
};

/* Runs one phase for up to a slice's time. */
static bool advance(void *context, struct pagerank_run *base)
{
    struct slice *slice = context;
    struct call *call = &slice->call;
    struct cpu_pagerank *run = (struct cpu_pagerank *)base;
    if (run->next_piece < run->part.end_piece)
        team_slice(call, &run->next_piece, run->part.end_piece, sweep_sum_pieces, &run->sweep);
    else if (team_slice(call, &run->next_unit, run->part.end_unit, sweep_update_units,
                        &run->sweep) &&
             run->next_unit == run->part.end_unit)
        end_iteration(call, slice->peers, run);
    return !call->failed;
}

static bool step(struct stream *stream, struct run *run, struct chunk *rows, struct error *err)
{
    (void)rows;
    struct slice slice = {call_on(stream, err), stream->peers};
    /* A phase begun just before this may run for a whole slice more. */
    pagerank_slice((struct pagerank_run *)run, slice.call.tuning->slice_ms / 2, advance, &slice);
    return !slice.call.failed;
}

static bool fill_rows(struct stream *stream, struct run *base, struct chunk *rows,
                      struct error *err)
{
    struct call call = call_on(stream, err);
    const struct cpu_pagerank *run = (const struct cpu_pagerank *)base;
    return score_rows_fill(&call, &run->sweep, run->places, rows);
}

static void close_run(struct stream *stream, struct run *run)
{
    struct call call = call_on(stream, NULL);
    arrays_free(&call, &((struct cpu_pagerank *)run)->arrays);
}

const struct job_impl cpu_pagerank = {bytes, .open = open_run, step, fill_rows, close_run};
