#include "cpu/match/summation/summation.h"

#include "cpu/graph/fingerprint.h"
#include "cpu/match/summation/cliques.h"
#include "cpu/match/summation/cycles.h"
#include "cpu/match/summation/roles.h"
#include "cpu/match/summation/terms.h"
#include "cpu/match/summation/triads.h"
#include "cpu/triangles/triangles.h"

struct summation {
    struct stage counting, terms, cliques, cycles; /* Zeroed unless the sums need them. */
    struct summation_staging staging;
    struct portion term_units;
    struct triangle_run *triangles; /* NULL unless a sum needs them. */
    struct leaf_table *leaves;
    /* The next root of the cliques at the last split, and whether it still is a slice later. */
    uint64_t root_at_split;
    bool is_stuck;
};

/* SUM_EDGE_TRIANGLES comes from the count of the triangles, and not from the terms. */
static struct summation_query beyond_triangles(struct summation_query query)
{
    query.sums &= ~(1U << SUM_EDGE_TRIANGLES);
    return query;
}

static struct triangle_query triangle_query_for(const struct match_query *match)
{
    bool each_edge = needs_each_edge(match->plan->summation.sums);
    return (struct triangle_query){STRATEGY_AUTO, ORIENT_DEGREE, each_edge ? PER_EDGE : PER_GRAPH,
                                   .is_distributed = match->is_distributed && !each_edge};
}

uint64_t summation_bytes(const struct cpu_tuning *tuning, const struct cpu_graph *graph,
                         const struct match_query *match)
{
    struct summation_query query = match->plan->summation;
    struct csr dag = dag_bounds(graph, ORIENT_DEGREE);
    uint64_t working = 0;
    if (query.sums & NEEDS_EDGE_TRIANGLES)
        working += triangles_working_bytes(tuning, graph, triangle_query_for(match));
    if (beyond_triangles(query).sums & TERM_SUMS)
        working += terms_bytes(tuning, query, dag.vertices);
    if (query.sums & CYCLE_SUMS)
        working += cycles_bytes(tuning, query, &dag, match->spare_bytes);
    if (is_triad(&query))
        working += triads_bytes(tuning, dag.vertices, match->spare_bytes);
    else if (asks_for(query, SUM_CLIQUES))
        working += hub_rows_bytes(tuning, graph, ORIENT_DEGREE) +
                   cliques_bytes(tuning, &dag, query, match->spare_bytes);
    struct index_cost roles =
        query.roles.count ? role_graph_cost(graph, &query.roles) : (struct index_cost){0};
    working += roles.kept + roles.scratch;
    struct index_cost indexes = query.sums & CYCLE_SUMS ? ordered_cost(tuning, graph, NULL)
                                                        : dag_cost(tuning, graph, ORIENT_DEGREE);
    return index_cost_peak(indexes, array_bytes(1, sizeof(struct summation)) + working);
}

static void finish_triangles(void *run, struct count sums[FORMULA_SUMS])
{
    (void)sums;
    counters_finish(triangles_counters(run));
}

struct summation *summation_start(struct call *call, struct arrays *arrays, struct cpu_graph *graph,
                                  const struct match_query *match)
{
    struct summation_query query = match->plan->summation;
    struct summation_input input = {beyond_triangles(query), match->spare_bytes,
                                    .dag = dag_get(call, graph, ORIENT_DEGREE)};
    if (input.dag && asks_for(query, SUM_CLIQUES) && !is_triad(&query))
        input.hubs = hub_rows_get(call, graph, ORIENT_DEGREE, input.dag);
    if (query.roles.count)
        input.roles = role_graph_get(call, arrays, graph, match);
    const struct ordered_csr *ordered = query.sums & CYCLE_SUMS ? ordered_get(call, graph) : NULL;
    struct summation *summation = arrays_add_zeroed(call, arrays, 1, sizeof *summation);
    if (!summation)
        return NULL;
    if (query.sums & NEEDS_EDGE_TRIANGLES)
        summation->triangles = triangles_start(call, graph, triangle_query_for(match));
    if (summation->triangles) {
        input.edge_triangles = triangles_counters(summation->triangles)->totals.per_edge;
        summation->counting =
            (struct stage){triangles_count_units, summation->triangles, .finish = finish_triangles,
                           .units = summation->triangles->units};
    }
    if (beyond_triangles(query).sums & TERM_SUMS)
        terms_start(call, arrays, &input, &summation->terms);
    if (ordered)
        cycles_start(call, arrays, &input, ordered, &summation->cycles);
    if (is_triad(&query))
        triads_start(call, arrays, &input, &summation->cliques);
    else if (asks_for(query, SUM_CLIQUES))
        summation->leaves = cliques_start(call, arrays, &input, &summation->cliques);
    summation->staging =
        (struct summation_staging){query, {TERM_SUMS, CYCLE_SUMS}, summation->counting.units};
    if (!match->is_distributed)
        summation_take(summation, &(struct job_piece){.parts = 1});
    return summation;
}

static struct stage *stage_for(struct summation *summation, int sum)
{
    return sum == SUM_EDGE_TRIANGLES ? &summation->counting
           : sum < SUM_CLIQUES       ? &summation->terms
           : sum == SUM_CLIQUES      ? &summation->cliques
                                     : &summation->cycles;
}

bool summation_slice(struct call *call, struct summation *summation, struct match_run *run)
{
    double deadline_ms = now_ms() + call->tuning->slice_ms;
    struct summation_stage current;
    run->leaves = summation->leaves;
    do {
        current = staging_current(&summation->staging);
        struct stage *stage = stage_for(summation, current.sum);
        struct portion *units = current.portions ? current.portions : &summation->term_units;
        bool is_over = current.sum == FORMULA_SUMS || stage_run(call, stage, units, deadline_ms);
        if (!call_continues(call))
            return false;
        if (is_over && current.sum < FORMULA_SUMS)
            stage->finish(stage->context, run->sums);
        /* The roots last claimed may be most of the work, so they do not count as all of it. */
        double fraction = (double)smaller(units->next, units->end) / (double)(units->end + 1);
        uint64_t triangles =
            summation->triangles ? counters_found(triangles_counters(summation->triangles)) : 0;
        staging_advance(&summation->staging, current, is_over, fraction, triangles, run);
    } while (!run->base.finished && now_ms() < deadline_ms);
    summation->is_stuck = current.sum == SUM_CLIQUES &&
                          summation->staging.work.of_sum[0]->next == summation->root_at_split;
    return true;
}

uint64_t summation_fingerprint(const struct summation *summation, const struct graph *graph)
{
    const uint64_t choices[] = {summation->staging.query.sums, summation->staging.query.size,
                                summation->triangles ? summation->triangles->base.fingerprint : 0};
    return job_fingerprint("cpu summation", graph, choices, sizeof choices / sizeof *choices);
}

bool summation_take(struct summation *summation, const struct job_piece *piece)
{
    const uint32_t *branch = staging_take(&summation->staging, piece);
    if (branch)
        cliques_take_branch(summation->cliques.context, branch);
    for (int sum = SUM_CLIQUES; sum < FORMULA_SUMS; sum++) {
        struct portion *portions = summation->staging.work.of_sum[sum - SUM_CLIQUES];
        portion_end_at(&portions[0], stage_for(summation, sum)->units);
        portion_end_at(&portions[1], 0);
        stage_for(summation, sum)->workers.bursts_alone = 0;
    }
    summation->term_units = (struct portion){0, summation->terms.units, 1};
    summation->root_at_split = UINT64_MAX;
    summation->is_stuck = false;
    return staging_current(&summation->staging).sum < FORMULA_SUMS;
}

void summation_split(struct summation *summation, struct job_piece *piece)
{
    struct portion *roots = summation->staging.work.of_sum[0];
    struct summation_work given = {1U << SUM_CLIQUES, .of_sum[0][0] = *roots};
    uint32_t branch[BRANCH_WORDS] = {0};
    /* A root that has outlasted a whole piece may be a hub. Halving the other roots again and again
     * would put off the splitting of what lies under it, so they all go. */
    if (summation->is_stuck && portion_count(*roots)) {
        roots->end = roots->next;
        piece_of_work(piece, &given);
    } else if (staging_halve(&summation->staging, &given)) {
        piece_of_work(piece, &given);
    } else if (summation->cliques.rebalance &&
               cliques_give_branch(summation->cliques.context, branch)) {
        piece_of_branch(piece, branch, sizeof branch);
    } else {
        *piece = (struct job_piece){0};
    }
    summation->root_at_split = roots->next;
    summation->is_stuck = false;
}

void summation_end(struct call *call, struct summation *summation)
{
    if (summation->triangles)
        triangles_end(call, summation->triangles);
}
