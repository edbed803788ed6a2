#include "gpu/match/summation/summation.cuh"

#include "gpu/fingerprint.cuh"
#include "gpu/match/summation/local.cuh"
#include "gpu/triangles/triangles.cuh"

#include <string.h>

static const uint32_t LOCAL_SUMS = (uint32_t)EDGE_SUMS | VERTEX_SUMS;
static const uint32_t SQUARE_SUMS =
    1 << SUM_SQUARES | 1 << SUM_SQUARE_ROOFS | 1 << SUM_SQUARE_TAILS;

uint64_t summation_bytes(struct gpu_engine *engine, struct graph *graph,
                         const struct match_query *query)
{
    const struct summation_query *summation = &query->plan->summation;
    uint64_t for_pass = local_bytes(graph), for_triangles = 0;
    if (summation->sums & SQUARE_SUMS)
        for_pass = larger(for_pass, squares_bytes(graph));
    if (summation->sums >> SUM_PENTAGONS & 1)
        for_pass = larger(for_pass, pentagons_bytes(graph, query->spare_bytes));
    if (is_triad(summation)) {
        struct index_cost cost = triads_cost(&engine->tuning, graph, &summation->roles);
        for_pass = cost.kept + cost.scratch;
    } else if (summation->sums >> SUM_CLIQUES & 1) {
        for_pass = larger(for_pass, cliques_bytes(engine, graph, *summation, query->spare_bytes));
    }
    if (summation->roles.count) {
        struct index_cost cost = role_graph_cost(&engine->tuning, graph, query);
        for_pass += cost.kept + cost.scratch;
    }
    if (summation->sums & NEEDS_EDGE_TRIANGLES) {
        struct triangle_query total = {STRATEGY_AUTO, ORIENT_DEGREE, PER_GRAPH};
        struct job_args args = {.graph = graph, .query = &total};
        for_triangles = gpu_triangles.bytes(&engine->base, &args);
        if (!indexes_peek(&graph->indexes, &dag_index, ORIENT_DEGREE)) /* Our caller counts it. */
            for_triangles -= smaller(for_triangles, dag_cost(graph).kept);
    }
    return for_triangles + needs_each_edge(summation->sums) * graph->edges * sizeof(uint32_t) +
           for_pass + 2 * ARRAYS_SLACK_BYTES;
}

void summation_begin(struct gpu_stream *stream, struct summation *summation, struct graph *graph,
                     const struct match_query *query, const struct match_indexes &indexes)
{
    struct pass *pass = &summation->pass;
    *pass = {
        indexes.dag,        indexes.csr,          indexes.hubs, {}, NULL, query->plan->summation,
        query->spare_bytes, query->is_distributed};
    if (pass->query.roles.count)
        pass->roles = role_graph_get(stream, &summation->arrays, graph, query, indexes);
    if (is_triad(&pass->query))
        summation->triads = triads_prepare(stream, graph, &pass->roles);
    if (pass->query.every_size)
        pass->leaves = leaves_new(stream, clique_sizes_of(pass->query), pass->dag.longest);
    if (pass->query.sums & NEEDS_EDGE_TRIANGLES) {
        struct triangle_query triangles = {
            STRATEGY_AUTO, ORIENT_DEGREE, needs_each_edge(pass->query.sums) ? PER_EDGE : PER_GRAPH};
        triangles.is_distributed = query->is_distributed && triangles.per == PER_GRAPH;
        struct job_args args = {.graph = graph, .query = &triangles};
        summation->triangles =
            (struct triangle_run *)gpu_triangles.open(&stream->base, &args, stream->err);
        if (summation->triangles)
            pass->edge_triangles = gpu_triangles_per_edge(summation->triangles);
        else
            stream_fail(stream);
    }
    summation->staging = {
        pass->query, {LOCAL_SUMS}, summation->triangles ? summation->triangles->units : 0};
}

uint64_t summation_fingerprint(struct gpu_stream *stream, const struct summation *summation)
{
    const struct tuning *tuning = stream->tuning;
    const struct pass *pass = &summation->pass;
    uint64_t print = fingerprint_add_all(
        fingerprint_start("gpu summation"),
        {pass->query.sums, pass->query.size, tuning->small_clique_list, tuning->pivot_size,
         (uint64_t)(tuning->pivot_percent > 0), tuning->warp_wedges, tuning->task_wedges,
         summation->triads.task_count, tuning->head_limit, tuning->tile_bytes, tuning->task_chunks,
         summation->triangles ? summation->triangles->base.fingerprint : 0});
    return fingerprint_add_numbering(stream, print, pass->dag.vertices, pass->dag.vertex_at,
                                     pass->dag.offsets);
}

void summation_take(struct summation *summation, const struct job_piece *piece)
{
    struct clique_subset *subset = &summation->pass.subset;
    static_assert(sizeof *subset <= BRANCH_WORDS * sizeof(uint32_t));
    *subset = {};
    if (const uint32_t *branch = staging_take(&summation->staging, piece)) {
        memcpy(subset, branch, sizeof *subset);
        staging_current(&summation->staging).portions[ROOTS] = {subset->root,
                                                                subset->root + UINT64_C(1), 1};
    }
}

void summation_split(struct gpu_stream *stream, struct summation *summation,
                     struct job_piece *piece)
{
    struct cliques *cliques = &summation->state.cliques;
    bool is_at_cliques = summation->pass.sum == SUM_CLIQUES && cliques->has_begun;
    if (is_at_cliques)
        cliques_take_stock(stream, &summation->pass, cliques);
    if (struct summation_work given; staging_halve(&summation->staging, &given)) {
        if (is_at_cliques)
            cliques_give_up(stream, cliques, given.of_sum[0]);
        piece_of_work(piece, &given);
    } else if (is_at_cliques) {
        if (struct clique_subset subset = cliques_split_off(stream, cliques); subset.root)
            piece_of_branch(piece, &subset, sizeof subset);
    }
}

static bool run_pass(struct gpu_stream *stream, struct summation *summation)
{
    struct pass *pass = &summation->pass;
    if (pass->sum == SUM_EDGE_TRIANGLES) {
        struct portion *units = pass->portions;
        summation->triangles->count(&stream->base, summation->triangles, &units->next, units->end,
                                    stream->err);
        pass->progress = fraction_done(portion_passed(*units));
        return !portion_count(*units);
    }
    if (pass->sum == SUM_CLIQUES && is_triad(&pass->query))
        return triads_step(stream, pass, &summation->triads);
    if (pass->sum == SUM_CLIQUES)
        return cliques_step(stream, pass, &summation->state.cliques);
    if (pass->sum == SUM_PENTAGONS)
        return pentagons_step(stream, pass, &summation->state.pentagons);
    if (SQUARE_SUMS >> pass->sum & 1)
        return squares_step(stream, pass, &summation->state.squares);
    if (pass->sum < FIRST_KERNEL_SUM)
        local_sums(stream, pass);
    else if (pass->sum < FORMULA_SUMS)
        local_choices(stream, pass);
    return true;
}

void summation_step(struct gpu_stream *stream, struct summation *summation, struct match_run *run)
{
    struct pass *pass = &summation->pass;
    struct summation_stage stage = staging_current(&summation->staging);
    pass->sum = stage.sum;
    pass->sums = run->sums;
    run->leaves = pass->leaves;
    pass->portions = stage.portions;
    bool is_over = run_pass(stream, summation);
    staging_advance(&summation->staging, stage, is_over, pass->progress,
                    summation->triangles ? summation->triangles->triangles : 0, run);
    if (is_over) {
        arrays_free(stream, &pass->arrays);
        memset(&summation->state, 0, sizeof summation->state);
        pass->progress = 0;
    }
}

void summation_free(struct gpu_stream *stream, struct summation *summation)
{
    arrays_free(stream, &summation->pass.arrays);
    arrays_free(stream, &summation->arrays);
    free(summation->pass.leaves);
    if (summation->triangles)
        gpu_triangles.close(&stream->base, &summation->triangles->base);
}
