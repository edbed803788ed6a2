#include "gpu/match/decompose/decompose.cuh"

#include "gpu/fingerprint.cuh"
#include "gpu/match/decompose/flat.cuh"
#include "gpu/match/decompose/survey.cuh"
#include "gpu/triangles/triangles.cuh"

/* Measured on the H100. */
static const struct prices PRICES = {
    /* node */ 8000,
    /* flat_entry */ 0.008F,
    /* launch */ 50000,
    /* step */ {30, 12, 2.6F, 1.8F, 0.1F},
    /* teams */ {132, 528, 2112, 4224, 50000},
    /* near_bytes */ {208 << 10, 52 << 10, 12 << 10, 5 << 10, 0},
    /* outer */ 0.02F,
    /* list */ 0.08F,
    /* inner */ 0.0015F,
    /* find */ {0.0005F, 0.009F, 0.008F, 0.03F},
    /* add */ {0.002F, 0.02F, 0.025F, 0.06F},
    /* clear */ {0.00005F, 0.0004F},
    /* slot */ 0.005F,
    /* rare_case */ 0.015F,
    /* merge */ 0.012F,
    /* search_node */ 0.12F,
    /* search_test */ 0.02F,
    /* tail_test */ 0.005F,
    /* fewest_tail_test */ 0,
    /* search_level */ 80000,
    /* kernel_pair */ 0.0005F,
};

static const struct triangle_query EDGE_TRIANGLES = {STRATEGY_AUTO, ORIENT_DEGREE, PER_EDGE};

static void lay_out(struct gpu_stream *stream, struct decomposer *decomposer)
{
    const struct decomposition *plan = decomposer->bench.plan;
    const struct cores *cores = &plan->cores;
    struct workbench *bench = &decomposer->bench;
    struct arrays *arrays = &decomposer->arrays;
    bench->records = host_zeroed<struct node_record>(stream, plan->nodes.all.count);
    bench->views = arrays_add_zeroed<struct node_view>(stream, arrays, plan->nodes.all.count);
    bench->totals = arrays_add_zeroed<uint128_t>(stream, arrays, MAX_TOTALS);
    struct core_program *programs =
        arrays_add<struct core_program>(stream, arrays, cores->programs.count);
    struct segment *segments = arrays_add<struct segment>(stream, arrays, cores->segment_count);
    const struct copy_range ranges[] = {
        {programs, decomposition_programs(plan), cores->programs.count * sizeof *programs},
        {segments, cores->segments, cores->segment_count * sizeof *segments}};
    if (cores->segment_count)
        stream_upload_ranges(stream, ranges, 2);
    decomposer->programs = {programs, segments};
}

void decomposer_begin(struct gpu_stream *stream, struct decomposer *decomposer, struct graph *graph,
                      const struct match_query *query, const struct match_indexes &indexes)
{
    struct evaluation *evaluation = &decomposer->evaluation;
    *evaluation = {graph, query};
    struct prices prices = prices_scaled(PRICES, stream->tuning->list_price_percent);
    for (int size = 0; size < TEAM_SIZES; size++)
        prices.step[size] *= (float)(stream->tuning->team_sizes >> size & 1);
    if (evaluation_has_room(graph, query))
        evaluation->statistics = statistics_get(stream, graph, indexes);
    if (evaluation_has_room(graph, query) && evaluation_weighs_search(query))
        evaluation->search_cost = search_cost(stream, evaluation, indexes, &prices);
    struct kernel_user user = {&stream->engine->base, evaluation};
    struct job_args triangles = {0, graph, (void *)&EDGE_TRIANGLES};
    struct kernels kernels = kernels_for(&user, gpu_triangles.bytes(user.engine, &triangles));
    if (!stream->failed &&
        !evaluation_plan(evaluation, &prices, stream->tuning->borrows_kernels ? &kernels : NULL,
                         stream->base.control, stream->err))
        stream_fail(stream);
    decomposer->bench = {evaluation->plan, query, graph, indexes};
    if (evaluation->plan && !query->only_plans)
        lay_out(stream, decomposer);
}

uint64_t decomposer_fingerprint(struct gpu_stream *stream, const struct decomposer *decomposer)
{
    const struct dag &dag = decomposer->bench.indexes.dag;
    uint64_t print = fingerprint_add(fingerprint_start("gpu decomposition"),
                                     decomposer->bench.plan->fingerprint);
    return fingerprint_add_numbering(stream, print, dag.vertices, dag.vertex_at, dag.offsets);
}

struct freeing {
    struct gpu_stream *stream;
    struct node_record *records;
};

static void free_node(void *context, uint16_t node)
{
    struct freeing *freeing = (struct freeing *)context;
    arrays_free(freeing->stream, &freeing->records[node].arrays);
}

/* Closing another job's run begins the stream's call afresh, which must not hide a failure. */
static void close_borrowed(struct gpu_stream *stream, struct decomposer *decomposer, bool has_ended)
{
    bool has_failed = stream->failed;
    struct error *err = stream->err;
    if (has_ended) {
        inner_count_close(&stream->base, &decomposer->inner);
        inner_count_close(&stream->base, &decomposer->rival);
    }
    if (decomposer->triangles)
        gpu_triangles.close(&stream->base, decomposer->triangles);
    decomposer->triangles = NULL;
    stream->failed = has_failed;
    stream->err = err;
}

static bool count_triangles(struct gpu_stream *stream, struct decomposer *decomposer,
                            uint16_t number)
{
    struct job_args args = {0, decomposer->evaluation.graph, (void *)&EDGE_TRIANGLES};
    struct run *&run = decomposer->triangles;
    if ((!run && !(run = gpu_triangles.open(&stream->base, &args, stream->err))) ||
        (!run->finished && !gpu_triangles.step(&stream->base, run, NULL, stream->err)))
        stream_fail(stream);
    if (stream->failed || !run || !run->finished)
        return false;
    node_make_triangles(stream, &decomposer->bench, number,
                        gpu_triangles_per_edge((struct triangle_run *)run));
    close_borrowed(stream, decomposer, false);
    return true;
}

static __global__ void store_total(uint128_t total, uint128_t *to)
{
    *to = total;
}

static bool count_cliques(struct gpu_stream *stream, struct decomposer *decomposer, uint16_t number)
{
    struct error *err = stream->err;
    uint128_t total = 0;
    bool ok =
        clique_count_step(&stream->base, &decomposer->inner, &decomposer->evaluation, &total, err);
    stream->err = err;
    stream->failed = !ok;
    if (!ok || decomposer->inner.run)
        return false;
    node_make(stream, &decomposer->bench, number);
    launch(stream, store_total, 1, 1, total,
           (uint128_t *)decomposer->bench.records[number].view.values);
    return true;
}

/* False while the stage has more to do. */
static bool work_on_stage(struct gpu_stream *stream, struct decomposer *decomposer,
                          const struct vertex_tally *tally)
{
    const struct workbench *bench = &decomposer->bench;
    struct evaluation *evaluation = &decomposer->evaluation;
    uint16_t number = evaluation_stage(evaluation)->node;
    const struct node *node = decomposition_node(bench->plan, number);
    if (node->kind == NODE_TRIANGLES)
        return count_triangles(stream, decomposer, number);
    if (node->kind == NODE_CLIQUES)
        return count_cliques(stream, decomposer, number);
    if (!decomposer->is_in_core)
        node_make(stream, bench, number);
    if (node->kind == NODE_COLUMN)
        tally_set_column(stream, tally, node->first,
                         (const uint128_t *)bench->records[node->inputs[0] / 2].view.values,
                         (uint64_t)node->coefficients[0], bench->indexes.dag.vertex_at);
    decomposer->is_in_core =
        node->kind == NODE_CORE &&
        !core_slice(stream, bench, decomposer->programs, number, evaluation->spare_bytes,
                    &decomposer->teams, &evaluation->tasks);
    return !decomposer->is_in_core;
}

/* Flat nodes are only queued, so their time is reckoned from their cost. */
void decomposer_step(struct gpu_stream *stream, struct decomposer *decomposer,
                     const struct vertex_tally *tally, struct match_run *run)
{
    struct evaluation *evaluation = &decomposer->evaluation;
    struct freeing freeing = {stream, decomposer->bench.records};
    if (evaluation_tries_search(evaluation)) {
        struct error *err = stream->err;
        bool ok = race_step(&stream->base, &decomposer->rival, evaluation, run, err);
        stream->err = err;
        stream->failed = !ok;
        return;
    }
    double started = now_ms();
    double until = started + short_launches_ms(stream);
    for (bool is_first = true;
         !evaluation_is_over(evaluation) && !stream->failed && (is_first || now_ms() < until);
         is_first = false) {
        const struct stage_of_plan *stage = evaluation_stage(evaluation);
        if (decomposition_node(evaluation->plan, stage->node)->kind < NODE_TRIANGLES)
            until -= stage->cost / 1e6 / 2;
        if (work_on_stage(stream, decomposer, tally))
            evaluation_advance(evaluation, free_node, &freeing);
    }
    evaluation->own_ms += now_ms() - started;
    if (!(run->base.finished = evaluation_is_over(evaluation)))
        return;
    uint128_t totals[MAX_TOTALS] = {};
    uint64_t bytes = evaluation->plan->total_count * sizeof *totals;
    if (bytes)
        stream_read_bytes(stream, totals, decomposer->bench.totals, bytes);
    for (uint32_t i = 0; i < evaluation->plan->total_count; i++)
        run->totals[i] += totals[i];
    stream_zero(stream, decomposer->bench.totals, bytes);
}

void decomposer_free(struct gpu_stream *stream, struct decomposer *decomposer)
{
    close_borrowed(stream, decomposer, true);
    struct node_record *records = decomposer->bench.records;
    for (uint32_t node = 0; records && node < decomposer->bench.plan->nodes.all.count; node++)
        arrays_free(stream, &records[node].arrays);
    free(records);
    arrays_free(stream, &decomposer->teams.arrays);
    arrays_free(stream, &decomposer->arrays);
    evaluation_free(&decomposer->evaluation);
}
