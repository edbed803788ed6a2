#include "cpu/match/census/census.h"

#include "cpu/match/census/cliques.h"
#include "cpu/match/census/cycles.h"
#include "cpu/match/census/terms.h"
#include "cpu/triangles/triangles.h"

/* Those that the sums do not need stay zeroed, and so have no units. */
enum {
    TRIANGLE_STAGE,
    FIRST_TERM_STAGE,
    FIRST_CYCLE_STAGE = FIRST_TERM_STAGE + TERM_STAGES,
    CLIQUE_STAGE = FIRST_CYCLE_STAGE + CYCLE_STAGES,
    STAGES,
};

struct census {
    struct stage stages[STAGES];
    int stage;
    struct triangle_run *triangles; /* NULL unless a sum needs them. */
};

static bool is_only_triangles(struct census_query query)
{
    return query.sums == 1 << SUM_EDGE_TRIANGLES;
}

static bool needs_terms(struct census_query query)
{
    return (query.sums & TERM_SUMS) && !is_only_triangles(query);
}

static struct triangle_query triangle_query_for(struct census_query query)
{
    return (struct triangle_query){STRATEGY_AUTO, ORIENT_DEGREE,
                                   is_only_triangles(query) ? PER_GRAPH : PER_EDGE};
}

uint64_t census_bytes(const struct cpu_tuning *tuning, const struct cpu_graph *graph,
                      const struct match_query *match)
{
    struct census_query query = match->plan->census;
    struct adjacency dag = dag_bounds(graph, ORIENT_DEGREE);
    uint64_t working = 0;
    if (query.sums & NEEDS_EDGE_TRIANGLES)
        working += triangles_working_bytes(tuning, graph, triangle_query_for(query));
    if (needs_terms(query))
        working += terms_bytes(tuning, query, dag.vertices);
    if (query.sums & CYCLE_SUMS)
        working += cycles_bytes(tuning, query, &dag, match->spare_bytes);
    if (asks_for(query, SUM_CLIQUES))
        working += cliques_bytes(tuning, &dag, match->spare_bytes);
    struct form_cost forms = query.sums & CYCLE_SUMS ? ranked_cost(tuning, graph)
                                                     : dag_cost(tuning, graph, ORIENT_DEGREE);
    return form_cost_peak(forms, array_bytes(1, sizeof(struct census)) + working);
}

static void finish_triangles(void *run, struct count sums[CENSUS_SUMS])
{
    const struct counters *counters = triangles_counters(run);
    counters_finish(counters);
    if (!counters->totals.per_edge)
        sums[SUM_EDGE_TRIANGLES] = count_of((uint128_t)counters_found(counters) * 3);
}

struct census *census_start(struct call *call, struct arrays *arrays, struct cpu_graph *graph,
                            const struct match_query *match)
{
    struct census_query query = match->plan->census;
    struct census_input input = {query, match->spare_bytes,
                                 .dag = dag_get(call, graph, ORIENT_DEGREE)};
    const struct ranked *ranked = query.sums & CYCLE_SUMS ? ranked_get(call, graph) : NULL;
    struct census *census = arrays_add_zeroed(call, arrays, 1, sizeof *census);
    if (!census)
        return NULL;
    if (query.sums & NEEDS_EDGE_TRIANGLES)
        census->triangles = triangles_start(call, graph, triangle_query_for(query));
    if (census->triangles) {
        input.edge_triangles = triangles_counters(census->triangles)->totals.per_edge;
        census->stages[TRIANGLE_STAGE] =
            (struct stage){triangles_count_units, census->triangles, .finish = finish_triangles,
                           .units = census->triangles->units};
    }
    if (needs_terms(query))
        terms_start(call, arrays, &input, &census->stages[FIRST_TERM_STAGE]);
    if (ranked)
        cycles_start(call, arrays, &input, ranked, &census->stages[FIRST_CYCLE_STAGE]);
    if (asks_for(query, SUM_CLIQUES))
        cliques_start(call, arrays, &input, &census->stages[CLIQUE_STAGE]);
    return census;
}

static bool is_done(const struct stage *stage)
{
    return stage->crew.burst ? stage->crew.ran_out : stage->next == stage->units;
}

/* A stage that starts late in a slice may take a slice's time of its own. */
bool census_slice(struct call *call, struct census *census, struct match_run *run)
{
    double deadline_ms = now_ms() + call->tuning->slice_ms;
    do {
        struct stage *stage = &census->stages[census->stage];
        if (stage->crew.burst)
            crew_round(call, &stage->crew, deadline_ms);
        else if (!is_done(stage))
            team_slice(call, &stage->next, stage->units, stage->body, stage->context);
        if (!call_continues(call))
            return false;
        if (is_done(stage)) {
            if (stage->finish)
                stage->finish(stage->context, run->sums);
            run->finished = ++census->stage == STAGES;
        }
    } while (!run->finished && now_ms() < deadline_ms);
    return true;
}

double census_done(const struct census *census)
{
    double done = 0;
    int busy_stages = 0;
    for (const struct stage *stage = census->stages; stage < census->stages + STAGES; stage++) {
        if (stage->units == 0)
            continue;
        /* The roots last claimed may be most of the work, so they do not count as all of it. */
        uint64_t taken = smaller(stage->next, stage->units);
        done += is_done(stage) ? 1 : (double)taken / (double)(stage->units + 1);
        busy_stages++;
    }
    return busy_stages ? done / busy_stages : 0;
}

void census_end(struct call *call, struct census *census)
{
    if (census->triangles)
        triangles_end(call, census->triangles);
}
