#include "jobs/match/evaluation.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Enough for the nodes of nearly any pattern, or of a census, and for many teams' tables. */
enum {
    BYTES_PER_EDGE = 128,
    BYTES_PER_VERTEX = 1024,
    CENSUS_FACTOR = 4,
    TABLE_BYTES_PER_EDGE = 4096,
    MOST_TABLE_BYTES = 1 << 30,
    BYTES_FOR_ANY_GRAPH = 4 << 20,
    /* Below this, an engine's own records and its scans would leave nothing for the nodes. */
    LEAST_SPARE_BYTES = 96 << 10,
    FEWEST_VERTICES_TO_MISJUDGE = 7,
    MOST_SHARES = 1 << 16,
};

/* A decomposition mostly takes about this many times its guess, with its planning. */
static const double USUAL_ERROR = 1.5;

struct piece_detail {
    uint64_t stage; /* 0 for a first piece. */
    struct portion tasks, share;
};

static_assert(sizeof(struct piece_detail) <= sizeof((struct job_piece *)0)->detail, "it travels");

/* Without an alternative it may take more of what there is. */
uint64_t evaluation_bytes(const struct graph *graph, const struct match_query *query)
{
    uint64_t factor = query->decomposing == OR_FAIL ? CENSUS_FACTOR : 1;
    uint64_t nodes = graph->edges * BYTES_PER_EDGE + (uint64_t)graph->vertices * BYTES_PER_VERTEX;
    uint64_t tables = smaller(graph->edges * TABLE_BYTES_PER_EDGE, MOST_TABLE_BYTES);
    uint64_t least = query->decomposing == OR_FAIL ? 2 * LEAST_SPARE_BYTES : 0;
    return query->counted_count ? smaller(factor * nodes + tables + BYTES_FOR_ANY_GRAPH,
                                          larger(2 * factor * query->spare_bytes, least))
                                : 0;
}

bool evaluation_has_room(const struct graph *graph, const struct match_query *query)
{
    return evaluation_bytes(graph, query) > LEAST_SPARE_BYTES;
}

/* A slow search of a large pattern is planned again, and may then take a small part of its guess.
 */
static double most_error_of_search(const struct match_query *query)
{
    return query->plan->vertices >= FEWEST_VERTICES_TO_MISJUDGE ? 200 : 8;
}

/* Ranks could not agree on which has ended first. */
static bool may_race(const struct match_query *query)
{
    return query->decomposing == IF_QUICKER && !query->is_distributed && !query->tally.columns;
}

/* One step of a search can take a slice, so a shorter head start cannot be kept to. */
static double head_start_ms(const struct match_query *query, double guess_ms)
{
    const double share = 0.25, least_ms = 4;
    return query->plan->vertices >= FEWEST_VERTICES_TO_MISJUDGE && share * guess_ms >= least_ms
               ? share * guess_ms
               : 0;
}

/* Progress counts the tasks begun, so it says nothing once the last few have far overrun. */
bool evaluation_tries_search(const struct evaluation *evaluation)
{
    const double least_ms = 3, nearly_done = 0.8, far_overrun = 2;
    const struct match_query *query = evaluation->query;
    double guess_ms = (USUAL_ERROR * evaluation->plan->cost + evaluation->plan->nodes.effort) / 1e6;
    double expected_ms = fmax(guess_ms, evaluation->own_ms);
    if (!evaluation->race_bytes || expected_ms < least_ms ||
        evaluation->search_cost / 1e6 > most_error_of_search(query) * expected_ms)
        return false;
    return evaluation->search_ms <
               head_start_ms(query, guess_ms) + fmax(evaluation->own_ms - guess_ms, 0) &&
           (evaluation_progress(evaluation) < nearly_done ||
            evaluation->own_ms > far_overrun * guess_ms);
}

bool evaluation_plan(struct evaluation *evaluation, const struct prices *prices,
                     const struct kernels *kernels, struct control *control, struct error *err)
{
    const struct match_query *query = evaluation->query;
    uint64_t bytes = evaluation_bytes(evaluation->graph, query);
    struct decomposition_request request = {
        query->counted,
        query->counted_count,
        &evaluation->statistics,
        query->labels,
        prices,
        kernels,
        query->decomposing == IF_QUICKER ? evaluation->search_cost / USUAL_ERROR : INFINITY,
        query->decomposing == OR_FAIL ? UINT64_MAX : minus(bytes, LEAST_SPARE_BYTES),
        control};
    struct decomposition *plan = evaluation->plan = request.most_bytes ? decompose(&request) : NULL;
    if (!control_check(control, err))
        return false;
    if (!plan)
        return query->decomposing != OR_FAIL ||
               error_set(err, ERR_TOO_LARGE,
                         "the graph's degrees are too high for the sums of this census; ask for a "
                         "smaller size");
    if (plan->bytes + LEAST_SPARE_BYTES > bytes)
        return error_over_budget(err, "the census", plan->bytes + LEAST_SPARE_BYTES, bytes);
    plan->search_cost = evaluation->search_cost;
    evaluation->race_bytes = may_race(query) ? (bytes - plan->bytes - LEAST_SPARE_BYTES) / 3 : 0;
    evaluation->spare_bytes = bytes - plan->bytes - evaluation->race_bytes;
    evaluation->stage = plan->stage_count;
    evaluation->is_needed = calloc(plan->stage_count, sizeof *evaluation->is_needed);
    return evaluation->is_needed || error_no_host_memory(err);
}

void evaluation_free(struct evaluation *evaluation)
{
    decomposition_free(evaluation->plan);
    free(evaluation->is_needed);
}

static const struct node *node_of_stage(const struct decomposition *plan, uint32_t stage)
{
    return decomposition_node(plan, plan->stages[stage].node);
}

static uint64_t tasks_of(const struct decomposition *plan, uint32_t stage)
{
    const struct node *node = node_of_stage(plan, stage);
    return node->kind == NODE_CORE && node->count
               ? plan->cores.segments[node->first + node->count - 1].end_task
               : 0;
}

static bool is_divisible(const struct decomposition *plan, uint32_t stage)
{
    return plan->stages[stage].is_goal && node_of_stage(plan, stage)->kind == NODE_CORE;
}

static bool is_in_share(const struct decomposition *plan, uint32_t stage, struct portion share)
{
    return is_divisible(plan, stage)
               ? share.next < tasks_of(plan, stage)
               : plan->stages[stage].is_goal &&
                     plan->stages[stage].goal % larger(share.stride, 1) == share.next;
}

static void mark_needed(void *context, uint16_t node)
{
    struct evaluation *evaluation = context;
    evaluation->is_needed[evaluation->plan->stage_of[node]] = node != 0;
}

/* Those that the share of the goals after `first` needs, and `first` itself if `with_first`. */
static void find_needed(struct evaluation *evaluation, uint32_t first, bool with_first,
                        struct portion share)
{
    const struct decomposition *plan = evaluation->plan;
    memset(evaluation->is_needed, 0, plan->stage_count * sizeof *evaluation->is_needed);
    for (uint32_t stage = plan->stage_count; stage-- > 1;) {
        evaluation->is_needed[stage] |=
            stage == first ? with_first : stage > first && is_in_share(plan, stage, share);
        if (evaluation->is_needed[stage])
            node_visit_inputs(plan, node_of_stage(plan, stage), mark_needed, evaluation);
    }
}

struct releasing {
    const struct evaluation *evaluation;
    void (*release)(void *context, uint16_t node);
    void *context;
};

static void release_if_done(void *context, uint16_t node)
{
    const struct releasing *releasing = context;
    const struct decomposition *plan = releasing->evaluation->plan;
    if (node && plan->stages[plan->stage_of[node]].last_use == releasing->evaluation->stage)
        releasing->release(releasing->context, node);
}

void evaluation_advance(struct evaluation *evaluation,
                        void (*release)(void *context, uint16_t node), void *context)
{
    const struct decomposition *plan = evaluation->plan;
    do {
        if (release)
            node_visit_inputs(plan, node_of_stage(plan, evaluation->stage), release_if_done,
                              &(struct releasing){evaluation, release, context});
        evaluation->stage++;
    } while (!evaluation_is_over(evaluation) && !evaluation->is_needed[evaluation->stage]);
    if (evaluation_is_over(evaluation))
        return;
    evaluation->tasks = (struct portion){0, UINT64_MAX, 1};
    if (is_divisible(plan, evaluation->stage))
        evaluation->tasks =
            evaluation->stage == evaluation->first ? evaluation->first_tasks : evaluation->share;
    portion_end_at(&evaluation->tasks, tasks_of(plan, evaluation->stage));
}

static double fraction_of_stage(const struct evaluation *evaluation)
{
    struct portion tasks = evaluation->tasks;
    return (double)smaller(tasks.next, tasks.end) / (double)(tasks.end + 1);
}

double evaluation_progress(const struct evaluation *evaluation)
{
    const struct decomposition *plan = evaluation->plan;
    if (evaluation_is_over(evaluation))
        return 1;
    double done = fraction_of_stage(evaluation) * evaluation_stage(evaluation)->cost;
    for (uint32_t stage = 1; stage < evaluation->stage; stage++)
        done += plan->stages[stage].cost;
    return done / (plan->cost * (1 + 1e-6));
}

void evaluation_take(struct evaluation *evaluation, const struct job_piece *piece)
{
    struct piece_detail detail;
    memcpy(&detail, piece->detail, sizeof detail);
    if (!detail.stage)
        detail.share = (struct portion){piece->part, UINT64_MAX, piece->parts};
    evaluation->first = (uint32_t)detail.stage;
    evaluation->first_tasks = detail.tasks;
    evaluation->share = detail.share;
    find_needed(evaluation, evaluation->first, portion_count(detail.tasks), detail.share);
    evaluation->stage = 0;
    evaluation_advance(evaluation, NULL, NULL);
}

/* The taker must make again the nodes that its goals read, so it gets nothing unless they are worth
 * that. A piece that has yet to reach its first goal is not split either. */
void evaluation_split(struct evaluation *evaluation, struct job_piece *piece)
{
    const struct decomposition *plan = evaluation->plan;
    uint32_t current = evaluation->stage;
    *piece = (struct job_piece){0};
    if (evaluation_is_over(evaluation) || current < evaluation->first ||
        evaluation->share.stride > MOST_SHARES)
        return;
    struct portion tasks = evaluation->tasks, share = evaluation->share;
    struct piece_detail given = {current, .share = portion_halve(&share)};
    if (is_divisible(plan, current))
        given.tasks = portion_halve(&tasks);

    find_needed(evaluation, current, portion_count(given.tasks), given.share);
    double gain = 0;
    for (uint32_t stage = 1; stage < plan->stage_count; stage++) {
        double cost = evaluation->is_needed[stage] ? plan->stages[stage].cost : 0;
        if (is_divisible(plan, stage))
            cost *= stage == current ? (double)portion_count(given.tasks) / (double)(tasks.end + 1)
                                     : 1 / (double)share.stride;
        gain += stage < current || (stage == current && !is_divisible(plan, stage)) ? -cost : cost;
    }
    if (gain > 0) {
        *piece = (struct job_piece){0, 1};
        memcpy(piece->detail, &given, sizeof given);
        evaluation->tasks = tasks;
        evaluation->share = share;
    }
    find_needed(evaluation, current, true, evaluation->share);
}
