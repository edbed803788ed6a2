#include "gpu/match/census/census.cuh"

#include "gpu/match/census/local.cuh"
#include "gpu/triangles/triangles.cuh"

#include <string.h>

static const uint32_t LOCAL_SUMS = (uint32_t)EDGE_SUMS | VERTEX_SUMS;
static const uint32_t SQUARE_SUMS =
    1 << SUM_SQUARES | 1 << SUM_SQUARE_ROOFS | 1 << SUM_SQUARE_TAILS;

bool census_needs_lists(const struct census_query *query)
{
    return query->sums &
           ~(1U << SUM_EDGE_TRIANGLES | 1U << SUM_DIAMONDS | 1U << SUM_BOOKS | 1U << SUM_CLIQUES);
}

/* The triangles' total, which is far quicker to count, gives SUM_EDGE_TRIANGLES. */
static bool needs_each_edge(const struct census_query *query)
{
    return query->sums & NEEDS_EDGE_TRIANGLES & ~(1U << SUM_EDGE_TRIANGLES);
}

uint64_t census_bytes(struct gpu_engine *engine, struct graph *graph,
                      const struct match_query *query)
{
    const struct census_query *census = &query->plan->census;
    uint64_t for_pass = local_bytes(graph), for_triangles = 0;
    if (census->sums & SQUARE_SUMS)
        for_pass = larger(for_pass, squares_bytes(graph));
    if (census->sums >> SUM_PENTAGONS & 1)
        for_pass = larger(for_pass, pentagons_bytes(graph, query->spare_bytes));
    if (census->sums >> SUM_CLIQUES & 1)
        for_pass = larger(for_pass, cliques_bytes(engine, graph, census->size, query->spare_bytes));
    if (census->sums & NEEDS_EDGE_TRIANGLES) {
        struct triangle_query total = {STRATEGY_AUTO, ORIENT_DEGREE, PER_GRAPH};
        for_triangles = gpu_triangles_bytes(&engine->base, graph, &total);
        if (!forms_peek(&graph->forms, FORM_DAG_BY_DEGREE)) /* Our caller counts it. */
            for_triangles -= smaller(for_triangles, dag_cost(graph).kept);
    }
    return for_triangles + needs_each_edge(census) * graph->edges * sizeof(uint32_t) + for_pass +
           2 * ARRAYS_SLACK_BYTES;
}

void census_begin(struct gpu_lane *lane, struct census *census, struct graph *graph,
                  const struct match_query *query, const struct dag *dag,
                  const struct ranked_lists *lists, const struct hub_rows *hubs)
{
    struct pass *pass = &census->pass;
    *pass = {*dag, *lists, *hubs, NULL, query->plan->census, query->spare_bytes};
    if (pass->query.sums & NEEDS_EDGE_TRIANGLES) {
        struct triangle_query triangles = {STRATEGY_AUTO, ORIENT_DEGREE,
                                           needs_each_edge(&pass->query) ? PER_EDGE : PER_GRAPH};
        if ((census->triangles = gpu_triangles_prepare(&lane->base, graph, &triangles, lane->err)))
            pass->edge_triangles = gpu_triangles_per_edge(census->triangles);
        else
            lane_fail(lane);
    }
    census->sums_left = pass->query.sums &= ~(1U << SUM_EDGE_TRIANGLES);
    census->passes = (census->triangles != NULL) + ((census->sums_left & LOCAL_SUMS) != 0) +
                     __builtin_popcount(census->sums_left & ~LOCAL_SUMS);
}

static bool count_triangles(struct gpu_lane *lane, struct census *census, struct match_run *run)
{
    struct triangle_run *triangles = census->triangles;
    if (census->next_unit < triangles->units)
        gpu_triangles_run(&lane->base, triangles, &census->next_unit, triangles->units, lane->err);
    run->sums[SUM_EDGE_TRIANGLES] = count_of((uint128_t)triangles->triangles * 3);
    census->pass.progress = fraction_done({census->next_unit, triangles->units});
    return census->next_unit == triangles->units;
}

static bool run_pass(struct gpu_lane *lane, struct census *census)
{
    struct pass *pass = &census->pass;
    if (pass->sum == SUM_CLIQUES)
        return cliques_step(lane, pass, &census->state.cliques);
    if (pass->sum == SUM_PENTAGONS)
        return pentagons_step(lane, pass, &census->state.pentagons);
    if (SQUARE_SUMS >> pass->sum & 1)
        return squares_step(lane, pass, &census->state.squares);
    if (pass->sum < FIRST_KERNEL_SUM)
        local_sums(lane, pass);
    else
        local_choices(lane, pass);
    return true;
}

void census_step(struct gpu_lane *lane, struct census *census, struct match_run *run)
{
    struct pass *pass = &census->pass;
    bool is_over = false;
    if (census->triangles && census->passes_done == 0) {
        is_over = count_triangles(lane, census, run);
    } else if (census->sums_left) {
        pass->sum = __builtin_ctz(census->sums_left);
        pass->sums = run->sums;
        if ((is_over = run_pass(lane, census))) {
            census->sums_left &= ~(pass->sum < FIRST_KERNEL_SUM ? LOCAL_SUMS : 1U << pass->sum);
            arrays_free(lane, &pass->arrays);
            memset(&census->state, 0, sizeof census->state);
        }
    }
    if (is_over) {
        census->passes_done++;
        pass->progress = 0;
    }
    run->finished = census->passes_done == census->passes;
    run->progress = run->finished ? 1 : (census->passes_done + pass->progress) / census->passes;
}

void census_free(struct gpu_lane *lane, struct census *census)
{
    arrays_free(lane, &census->pass.arrays);
    if (census->triangles)
        gpu_triangles_free(&lane->base, census->triangles);
}
