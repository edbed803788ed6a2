#include "cpu/match/census/census.h"

#include "cpu/graph/fingerprint.h"
#include "cpu/match/census/cliques.h"
#include "cpu/match/census/cycles.h"
#include "cpu/match/census/terms.h"
#include "cpu/triangles/triangles.h"

#include <assert.h>
#include <string.h>

/* Those that the sums do not need stay zeroed, and never run. */
enum {
    TRIANGLE_STAGE,
    FIRST_TERM_STAGE,
    FIRST_CYCLE_STAGE = FIRST_TERM_STAGE + TERM_STAGES,
    CLIQUE_STAGE = FIRST_CYCLE_STAGE + CYCLE_STAGES,
    CYCLE_STAGE = CLIQUE_STAGE - 1, /* The one that counts them. */
    STAGES = CLIQUE_STAGE + 1,
};

/* Sets of stages are masks. */
enum { ALL_STAGES = (1 << STAGES) - 1, TERMS = ((1 << TERM_STAGES) - 1) << FIRST_TERM_STAGE };

#define EVERY_UNIT ((struct stride){0, 1})

/* A split gives a stride of one stage's units, or else a branch. */
enum {
    DETAIL_STAGES,
    DETAIL_STRIDE,
    DETAIL_HAS_BRANCH = DETAIL_STRIDE + sizeof(struct stride) / sizeof(uint32_t),
    DETAIL_BRANCH,
};
static_assert((DETAIL_BRANCH + BRANCH_WORDS) * sizeof(uint32_t) <=
                  sizeof((struct match_piece *)0)->detail,
              "a branch must fit in a piece");

struct census {
    struct stage stages[STAGES];
    struct census_query query;
    uint32_t pending;             /* The first of these is under way. */
    uint64_t given_units[STAGES]; /* What each had in hand at the start of the job or the piece. */
    uint32_t groundwork;          /* Begun for this piece or an earlier one. */
    /* Split during this piece; and those again, if a slice has run since the last split. */
    uint32_t halved_stages, stuck_stages;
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
    return (struct triangle_query){.strategy = STRATEGY_AUTO,
                                   .orientation = ORIENT_DEGREE,
                                   .per = is_only_triangles(query) ? PER_GRAPH : PER_EDGE};
}

uint64_t census_bytes(const struct cpu_tuning *tuning, const struct cpu_graph *graph,
                      const struct match_query *match)
{
    struct census_query query = match->plan->census;
    struct csr dag = dag_bounds(graph, ORIENT_DEGREE);
    uint64_t working = 0;
    if (query.sums & NEEDS_EDGE_TRIANGLES)
        working += triangles_working_bytes(tuning, graph, triangle_query_for(query));
    if (needs_terms(query))
        working += terms_bytes(tuning, query, dag.vertices);
    if (query.sums & CYCLE_SUMS)
        working += cycles_bytes(tuning, query, &dag, match->spare_bytes);
    if (asks_for(query, SUM_CLIQUES))
        working += hub_rows_bytes(tuning, graph, ORIENT_DEGREE) +
                   cliques_bytes(tuning, &dag, match->spare_bytes);
    struct index_cost indexes = query.sums & CYCLE_SUMS ? ranked_cost(tuning, graph)
                                                        : dag_cost(tuning, graph, ORIENT_DEGREE);
    return index_cost_peak(indexes, array_bytes(1, sizeof(struct census)) + working);
}

static void finish_triangles(void *run, struct count sums[CENSUS_SUMS])
{
    const struct counters *counters = triangles_counters(run);
    counters_finish(counters);
    if (!counters->totals.per_edge)
        sums[SUM_EDGE_TRIANGLES] = count_of((uint128_t)counters_found(counters) * 3);
}

/* Passes over the stages that the sums do not need. */
static void deal(struct census *census, uint32_t stages, struct stride stride)
{
    for (; stages; stages &= stages - 1) {
        int index = __builtin_ctz(stages);
        struct stage *stage = &census->stages[index];
        if (!stage->context)
            continue;
        stage_deal(stage, stride);
        stage->workers.bursts_alone = 0;
        census->given_units[index] = stage->end;
        census->pending |= 1U << index;
    }
}

struct census *census_start(struct call *call, struct arrays *arrays, struct cpu_graph *graph,
                            const struct match_query *match)
{
    struct census_query query = match->plan->census;
    struct census_input input = {query, match->spare_bytes,
                                 .dag = dag_get(call, graph, ORIENT_DEGREE)};
    if (input.dag && asks_for(query, SUM_CLIQUES))
        input.hubs = hub_rows_get(call, graph, ORIENT_DEGREE, input.dag);
    const struct ranked *ranked = query.sums & CYCLE_SUMS ? ranked_get(call, graph) : NULL;
    struct census *census = arrays_add_zeroed(call, arrays, 1, sizeof *census);
    if (!census)
        return NULL;
    census->query = query;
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
    if (!match->is_distributed)
        deal(census, ALL_STAGES, EVERY_UNIT);
    return census;
}

bool census_slice(struct call *call, struct census *census, struct match_run *run)
{
    double deadline_ms = now_ms() + call->tuning->slice_ms;
    census->stuck_stages = census->halved_stages;
    while (census->pending) {
        struct stage *stage = &census->stages[__builtin_ctz(census->pending)];
        stage_run(call, stage, deadline_ms);
        if (!call_continues(call))
            return false;
        if (stage_is_done(stage)) {
            if (stage->finish)
                stage->finish(stage->context, run->sums);
            census->pending &= census->pending - 1;
        }
        if (now_ms() >= deadline_ms)
            break;
    }
    run->finished = census->pending == 0;
    return true;
}

double census_done(const struct census *census)
{
    double done = 0;
    int busy_stages = 0;
    for (int index = 0; index < STAGES; index++) {
        const struct stage *stage = &census->stages[index];
        uint64_t given = census->given_units[index];
        if (given == 0)
            continue;
        /* The roots last claimed may be most of the work, so they do not count as all of it. */
        uint64_t taken = given - stage_unclaimed(stage);
        done += census->pending >> index & 1 ? (double)taken / (double)(given + 1) : 1;
        busy_stages++;
    }
    return busy_stages ? done / busy_stages : 0;
}

uint64_t census_fingerprint(const struct census *census, const struct graph *graph)
{
    const uint64_t choices[] = {census->query.sums, census->query.size,
                                census->triangles ? census->triangles->fingerprint : 0};
    return job_fingerprint(SHARED_CENSUS, graph, choices, sizeof choices / sizeof *choices);
}

/* The stages whose units ranks divide among them. */
static uint32_t divided_stages(const struct census *census)
{
    return 1 << CYCLE_STAGE | 1 << CLIQUE_STAGE |
           (uint32_t)is_only_triangles(census->query) << TRIANGLE_STAGE;
}

/* Adds the stages whose results the pending ones read, unless an earlier piece has run them. They
 * add nothing to the sums. */
static void add_groundwork(struct census *census)
{
    uint32_t needed = census->pending & TERMS ? 1 << TRIANGLE_STAGE : 0;
    if (census->pending & 1 << CYCLE_STAGE && asks_for(census->query, SUM_SQUARE_ROOFS))
        needed |= 1 << TRIANGLE_STAGE | 1 << FIRST_CYCLE_STAGE;
    deal(census, needed & ~census->groundwork, EVERY_UNIT);
    census->groundwork |= needed;
}

bool census_take(struct census *census, const struct match_piece *piece)
{
    uint32_t stages = piece->detail[DETAIL_STAGES];
    memset(census->given_units, 0, sizeof census->given_units);
    census->halved_stages = census->stuck_stages = 0;
    if (stages == 0) {
        deal(census, divided_stages(census), (struct stride){piece->part, piece->parts});
        /* The terms take linear time, so it is better that only one rank does their groundwork. */
        if (piece->part == 0 && needs_terms(census->query))
            deal(census, TERMS, EVERY_UNIT);
    } else {
        struct stride stride;
        memcpy(&stride, piece->detail + DETAIL_STRIDE, sizeof stride);
        deal(census, stages, stride);
        const struct stage *stage = &census->stages[__builtin_ctz(stages)];
        if (piece->detail[DETAIL_HAS_BRANCH])
            stage->branching->take(stage->context, piece->detail + DETAIL_BRANCH);
    }
    add_groundwork(census);
    return census->pending != 0;
}

/* False if the stage has nothing to spare. */
static bool split_stage(struct census *census, int index, struct match_piece *piece)
{
    struct stage *stage = &census->stages[index];
    struct stride stride = {stage->units, 1};
    /* A root that has outlasted a whole piece may be a hub. Halving the other roots again and again
     * would put off the splitting of what lies under it. */
    bool is_stuck = census->stuck_stages >> index & 1 && stage->next == 0 &&
                    index == __builtin_ctz(census->pending) && stage->branching;
    if (is_stuck && stage_unclaimed(stage) > 0)
        stride = stage_give_all(stage);
    else if (stage_unclaimed(stage) > 1)
        stride = stage_give_half(stage);
    else if (stage->branching &&
             stage->branching->give(stage->context, piece->detail + DETAIL_BRANCH))
        piece->detail[DETAIL_HAS_BRANCH] = true;
    else
        return false;
    census->halved_stages |= 1U << index;
    census->stuck_stages = 0;
    piece->parts = 1;
    piece->detail[DETAIL_STAGES] = 1U << index;
    memcpy(piece->detail + DETAIL_STRIDE, &stride, sizeof stride);
    return true;
}

void census_split(struct census *census, struct match_piece *piece)
{
    *piece = (struct match_piece){0};
    for (int index = STAGES - 1; index >= 0; index--)
        if ((census->pending & divided_stages(census)) >> index & 1 &&
            split_stage(census, index, piece))
            return;
}

void census_end(struct call *call, struct census *census)
{
    if (census->triangles)
        triangles_end(call, census->triangles);
}
