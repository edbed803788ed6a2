#include "cpu/match/decompose/decompose.h"

#include "cpu/match/decompose/flat.h"
#include "cpu/match/decompose/survey.h"

#include <stdlib.h>
#include <string.h>

/* For four threads, so that ranks with any number of them plan alike. */
static const struct prices PRICES = {.node = 2000,
                                     .flat_entry = 0.6F,
                                     .launch = 5000,
                                     .step = {10},
                                     .teams = {8},
                                     .outer = 1,
                                     .list = 8,
                                     .inner = 0.1F,
                                     .find = {0.15F},
                                     .add = {0.6F},
                                     .slot = 0.4F,
                                     .search_node = 15,
                                     .search_test = 0.8F,
                                     .fewest_tail_test = 0.4F,
                                     .search_level = 2000,
                                     .kernel_pair = 0.05F};

uint64_t decomposer_bytes(const struct cpu_tuning *tuning, const struct cpu_graph *graph,
                          const struct match_query *query)
{
    if (!evaluation_has_room(&graph->base, query))
        return 0;
    return index_cost_peak(ordered_cost(tuning, graph, query->labels),
                           evaluation_bytes(&graph->base, query));
}

static bool run_burst(void *context, uint32_t worker)
{
    struct decomposer *decomposer = context;
    const struct evaluation *evaluation = &decomposer->evaluation;
    const struct decomposition *plan = evaluation->plan;
    struct core_counter *counter = &decomposer->counters[worker];
    uint16_t number = evaluation_stage(evaluation)->node;
    const struct node *node = decomposition_node(plan, number);
    for (int64_t steps = decomposer->burst_steps; steps;) {
        if (counter_is_idle(counter)) {
            uint64_t ticket = __atomic_fetch_add(&decomposer->tickets, 1, __ATOMIC_RELAXED);
            if (ticket >= portion_count(evaluation->tasks))
                return false;
            counter->task = root_task_at(plan->cores.segments + node->first, node->count,
                                         portion_at(evaluation->tasks, ticket));
        }
        steps = counter_advance(counter, &decomposer->bench, number, steps);
    }
    return true;
}

/* The plan has allowed for one worker's tables. */
static void lay_out(struct call *call, struct decomposer *decomposer, uint32_t vertices)
{
    struct evaluation *evaluation = &decomposer->evaluation;
    const struct decomposition *plan = evaluation->plan;
    struct arrays *arrays = &decomposer->arrays;
    uint64_t slots = (uint64_t)plan->most_steps * vertices;
    uint64_t worker_bytes =
        slots * (sizeof(uint64_t) + sizeof(uint32_t)) + sizeof(struct core_counter);
    uint32_t workers =
        cpu_workers_affordable(call->tuning, worker_bytes, evaluation->spare_bytes / 2);
    evaluation->spare_bytes -= (workers - 1) * worker_bytes;
    decomposer->workers = (struct workers){run_burst, decomposer, workers};
    decomposer->burst_steps = call->tuning->grain;
    decomposer->bench.records =
        arrays_add_zeroed(call, arrays, plan->nodes.all.count, sizeof(struct node_record));
    decomposer->bench.totals =
        arrays_add_zeroed(call, arrays, plan->total_count, sizeof(uint128_t));
    decomposer->counters = arrays_add_zeroed(call, arrays, workers, sizeof(struct core_counter));
    uint64_t *values = arrays_add_zeroed(call, arrays, workers * slots, sizeof *values);
    uint32_t *members = arrays_add(call, arrays, workers * slots, sizeof *members);
    for (uint64_t i = 0; i < (uint64_t)workers * plan->most_steps && !call->failed; i++)
        decomposer->counters[i / plan->most_steps].tables[i % plan->most_steps] =
            (struct dense_table){values + i * vertices, members + i * vertices};
}

void decomposer_begin(struct call *call, struct decomposer *decomposer, struct cpu_graph *graph,
                      const struct match_query *query)
{
    struct evaluation *evaluation = &decomposer->evaluation;
    struct workbench *bench = &decomposer->bench;
    *evaluation = (struct evaluation){&graph->base, query};
    if (evaluation_has_room(&graph->base, query)) {
        bench->ordered = ordered_get(call, graph);
        const struct ordered_labels *labels =
            query->labels ? ordered_labels_get(call, graph, query->labels) : NULL;
        if (call->failed)
            return;
        const struct statistics *statistics =
            statistics_get(call, &graph->base, &bench->ordered->csr[EITHER_WAY]);
        if (!statistics)
            return;
        evaluation->statistics = *statistics;
        bench->labels = labels ? labels->of_vertex : NULL;
    }
    struct prices prices = prices_scaled(PRICES, call->tuning->list_price_percent);
    if (bench->ordered && evaluation_weighs_search(query))
        evaluation->search_cost = search_cost(evaluation, bench, &prices);
    struct kernel_user user = {&call->engine->base, evaluation};
    struct kernels kernels = kernels_for(&user, 0);
    call->failed |= !evaluation_plan(evaluation, &prices, &kernels, call->control, call->err);
    bench->plan = evaluation->plan;
    bench->query = query;
    if (evaluation->plan && !query->only_plans)
        lay_out(call, decomposer, graph->base.vertices);
}

struct freeing {
    struct call *call;
    struct node_record *records;
};

static void free_node(void *context, uint16_t node)
{
    const struct freeing *freeing = context;
    arrays_free(freeing->call, &freeing->records[node].arrays);
}

/* False while a core has more to do. */
static bool work_on_stage(struct stream *stream, struct call *call, struct decomposer *decomposer,
                          const struct vertex_tally *tally, double deadline_ms)
{
    const struct workbench *bench = &decomposer->bench;
    struct portion *tasks = &decomposer->evaluation.tasks;
    uint16_t number = evaluation_stage(&decomposer->evaluation)->node;
    const struct node *node = decomposition_node(bench->plan, number);
    if (node->kind == NODE_CLIQUES) {
        uint128_t *total = bench->records[number].values =
            &bench->totals[evaluation_stage(&decomposer->evaluation)->total];
        call->failed = !clique_count_step(stream, &decomposer->inner, &decomposer->evaluation,
                                          total, call->err);
        return !decomposer->inner.run;
    }
    if (!decomposer->is_in_core) {
        node_make(call, bench, number);
        decomposer->workers.bursts_alone = 0;
    }
    if (node->kind == NODE_COLUMN)
        tally_set_column(call, tally, node->first, bench->records[node->inputs[0] / 2].values,
                         (uint64_t)node->coefficients[0], bench->ordered->numbers);
    if (node->kind != NODE_CORE)
        return true;
    decomposer->tickets = 0;
    cpu_workers_round(call, &decomposer->workers, deadline_ms);
    tasks->next += smaller(decomposer->tickets, portion_count(*tasks)) * tasks->stride;
    decomposer->is_in_core = !decomposer->workers.ran_out;
    return !decomposer->is_in_core;
}

bool decomposer_slice(struct stream *stream, struct call *call, struct decomposer *decomposer,
                      const struct vertex_tally *tally, struct match_run *run)
{
    struct evaluation *evaluation = &decomposer->evaluation;
    struct freeing freeing = {call, decomposer->bench.records};
    if (evaluation_tries_search(evaluation))
        return race_step(stream, &decomposer->rival, evaluation, run, call->err);
    double started = now_ms(), deadline_ms = started + call->tuning->slice_ms;
    for (bool is_first = true; !evaluation_is_over(evaluation) && call_continues(call) &&
                               (is_first || now_ms() < deadline_ms);
         is_first = false)
        if (work_on_stage(stream, call, decomposer, tally, deadline_ms))
            evaluation_advance(evaluation, free_node, &freeing);
    evaluation->own_ms += now_ms() - started;
    run->base.finished = evaluation_is_over(evaluation);
    for (uint32_t i = 0; i < evaluation->plan->total_count && run->base.finished; i++) {
        run->totals[i] += decomposer->bench.totals[i];
        decomposer->bench.totals[i] = 0;
    }
    return call_continues(call);
}

void decomposer_free(struct stream *stream, struct call *call, struct decomposer *decomposer)
{
    inner_count_close(stream, &decomposer->inner);
    inner_count_close(stream, &decomposer->rival);
    struct node_record *records = decomposer->bench.records;
    for (uint32_t node = 0; records && node < decomposer->bench.plan->nodes.all.count; node++)
        arrays_free(call, &records[node].arrays);
    arrays_free(call, &decomposer->arrays);
    evaluation_free(&decomposer->evaluation);
}
