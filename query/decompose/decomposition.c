#include "query/decompose/decomposition.h"

#include "query/decompose/cutting.h"
#include "query/decompose/expansion.h"
#include "query/decompose/fusion.h"
#include "query/mask.h"
#include "query/symmetry.h"
#include "runtime/arithmetic.h"
#include "runtime/fingerprint.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Planning takes at most so many nanoseconds, and this share of what the search would. */
static const double MOST_EFFORT = 8e8, EFFORT_SHARE_OF_SEARCH = 0.25;
/* What an engine may take to round a node's arrays up, to keep track of one, and for a table. */
enum { NODE_SLACK_BYTES = 1024, NODE_RECORD_BYTES = 96, TABLE_BYTES_PER_VERTEX = 12 };

/* A product of totals, one for each component of a term. */
struct summand {
    uint32_t output, factor_count;
    uint16_t factors[TERM_VERTICES];
    int64_t coefficient;
};

/* Those that leave `root` in place, if there is one. */
static uint64_t count_symmetries(const struct counted_pattern *counted,
                                 const struct control *control)
{
    struct symmetry symmetry;
    struct colouring colouring, next;
    symmetry_start(&symmetry, &counted->pattern, control, &colouring);
    uint64_t count = 1;
    for (int turn = NO_SUCH_VERTEX; turn < counted->pattern.vertices; turn++) {
        int vertex = turn == NO_SUCH_VERTEX ? counted->root : turn;
        if (vertex == NO_SUCH_VERTEX || !mask_has_several(symmetry_lookalikes(&colouring, vertex)))
            continue;
        if (turn != NO_SUCH_VERTEX)
            count *= (uint64_t)mask_size(symmetry_orbit(&symmetry, &colouring, vertex));
        symmetry_fix(&symmetry, &colouring, vertex, &next);
        colouring = next;
    }
    return count;
}

/* A term that has been cut, and the value of each of its components. The root's comes first. */
struct cut_term {
    struct term term;
    uint64_t count;
    weight_ref factors[TERM_VERTICES];
};

static const struct cut_term *factors_of(struct decomposition *plan, struct interned *known,
                                         const struct term *term)
{
    uint32_t number = interned_add(known, term);
    plan->nodes.has_given_up |= number == NOT_INTERNED;
    if (plan->nodes.has_given_up)
        return NULL;
    struct cut_term *cut = interned_at(known, number);
    int root = term_vertex_with(term, FIRST);
    for (uint64_t rest = cut->count ? 0 : mask_below(term->vertices); rest;) {
        uint64_t component =
            term_reach(term, root == NO_SUCH_VERTEX || cut->count ? mask_first(rest) : root, rest);
        cut->factors[cut->count++] = cut_term(&plan->cores, term_part(term, component));
        rest &= ~component;
    }
    return cut;
}

/* A column is a chain of sums, so that few terms are in memory at once. It may wrap on the way, but
 * ends no greater than the pattern's own term, which has a bound. */
static void add_to_column(struct nodes *nodes, struct planned_node *sum, const struct cut_term *cut,
                          int64_t coefficient)
{
    weight_ref weight = cut->factors[0];
    for (uint32_t i = 1; i < cut->count; i++)
        weight = weights_multiplied(nodes, weight, cut->factors[i]);
    struct node *node = &sum->node;
    if (node->input_count == MAX_INPUTS_OF_NODE)
        *node = (struct node){NODE_SUM, OVER_VERTICES, .input_count = 1,
                              .inputs = {node_add(nodes, sum)}, .coefficients = {1}};
    node->inputs[node->input_count] = weight;
    node->coefficients[node->input_count++] = coefficient;
}

static void add_summand(struct decomposition *plan, uint32_t output, const struct cut_term *cut,
                        int64_t coefficient)
{
    struct summand key = {output, cut->count};
    for (uint32_t i = 0; i < cut->count; i++)
        key.factors[i] = cut->factors[i] / 2;
    uint32_t number = interned_add(&plan->summands, &key);
    plan->nodes.has_given_up |= number == NOT_INTERNED;
    if (number != NOT_INTERNED)
        ((struct summand *)interned_at(&plan->summands, number))->coefficient += coefficient;
}

static void add_output(struct decomposition *plan, const struct decomposition_request *request,
                       uint32_t output, struct interned *known)
{
    struct nodes *nodes = &plan->nodes;
    const struct counted_pattern *counted = &request->counted[output];
    struct interned terms = NO_SIGNED_TERMS;
    expand_pattern(nodes, &counted->pattern, counted->root, &terms);
    struct planned_node sum = {{NODE_SUM, OVER_VERTICES}};
    for (uint32_t i = 0; i < terms.count && !nodes->has_given_up; i++) {
        const struct signed_term *term = interned_at(&terms, i);
        const struct cut_term *cut =
            term->coefficient ? factors_of(plan, known, &term->term) : NULL;
        if (cut && counted->root == NO_SUCH_VERTEX)
            add_summand(plan, output, cut, term->coefficient);
        else if (cut)
            add_to_column(nodes, &sum, cut, term->coefficient);
        nodes->has_given_up |= plan->cores.cost > request->most_cost;
    }
    interned_free(&terms);
    plan->symmetries[output] = count_symmetries(counted, request->control);
    if (counted->root == NO_SUCH_VERTEX || !sum.node.input_count)
        return;
    struct node column = {NODE_COLUMN,
                          OVER_VERTICES,
                          .input_count = 1,
                          .first = output,
                          .inputs = {node_add(nodes, &sum)},
                          .coefficients = {(int64_t)plan->symmetries[output]}};
    node_add(nodes, &(struct planned_node){column});
}

void node_visit_inputs(const struct decomposition *decomposition, const struct node *node,
                       void (*visit)(void *context, uint16_t input), void *context)
{
    uint32_t previous = UINT32_MAX;
    for (int i = 0; i < node->input_count; i++)
        visit(context, node->inputs[i] / 2);
    for (int i = 0; i < node->input_count; i++) /* An edge is looked up in its own lists. */
        visit(context, decomposition_node(decomposition, node->inputs[i] / 2)->lists *
                           (node->extent == OVER_EDGES));
    visit(context, node->lists);
    for (uint32_t i = 0; node->kind == NODE_CORE && i < node->count; i++) {
        uint32_t number = decomposition->cores.segments[node->first + i].program;
        const struct core_program *program = &decomposition_programs(decomposition)[number];
        visit(context, program->weights);
        for (int j = 0; j < program->step_count && number != previous; j++) {
            const struct core_step *step = &program->steps[j];
            const uint16_t inputs[] = {step->weights, step->outer.weights, step->inner.weights,
                                       step->outer.lists, step->inner.lists};
            for (size_t k = 0; k < sizeof inputs / sizeof *inputs; k++)
                visit(context, inputs[k]);
        }
        previous = number;
    }
}

/* Node 0 has stage 0, and needs no work. */
static void schedule(void *context, uint16_t node)
{
    struct decomposition *plan = context;
    if (!node || plan->stage_of[node])
        return;
    node_visit_inputs(plan, decomposition_node(plan, node), schedule, plan);
    plan->stage_of[node] = plan->stage_count;
    plan->stages[plan->stage_count] = (struct stage_of_plan){node, plan->stage_count};
    plan->stage_count++;
}

static void schedule_goal(struct decomposition *plan, uint16_t node)
{
    schedule(plan, node);
    plan->stages[plan->stage_of[node]].is_goal = true;
}

struct use {
    struct decomposition *plan;
    uint16_t stage;
};

static void note_use(void *context, uint16_t input)
{
    const struct use *use = context;
    struct stage_of_plan *stages = use->plan->stages, *used = &stages[use->plan->stage_of[input]];
    used->last_use = use->stage;
    used->is_read_by_core |=
        decomposition_node(use->plan, stages[use->stage].node)->kind == NODE_CORE;
}

static uint64_t bytes_of(const struct statistics *statistics, const struct node *node)
{
    uint64_t rows = statistics->vertices + UINT64_C(1), entries = 2 * statistics->edges;
    bool is_filtered = node->directions != ANY_WAY || node->label != NO_LABEL;
    if (node->kind == NODE_LISTS)
        return NODE_SLACK_BYTES + rows * 8 + (is_filtered ? rows * 8 + entries * 5 : 0);
    if (node->extent == OVER_GRAPH || node->kind == NODE_COLUMN)
        return 0;
    return NODE_SLACK_BYTES + (node->extent == OVER_EDGES ? entries * 8 : rows * 16);
}

static float cost_of(const struct decomposition *plan, const struct planned_node *planned)
{
    const struct prices *prices = plan->cores.prices;
    const struct statistics *statistics = plan->nodes.statistics;
    const struct node *node = &planned->node;
    float entries = 2 * (float)statistics->edges * node_at(&plan->nodes, node->lists)->share;
    float items = (float)statistics->vertices * (float)(node->input_count + 1);
    if (node->kind == NODE_NEIGHBOURS && (node->inputs[0] || node->inputs[1]))
        items += entries;
    else if (node->extent == OVER_EDGES && node->kind != NODE_LISTS)
        items = entries * (node->kind == NODE_CORE ? 0.5F : 3); /* The others search. */
    return planned->cost + prices->node + items * prices->flat_entry;
}

/* The plan itself, and one team's tables at their largest. */
static uint64_t lasting_bytes(const struct decomposition *plan)
{
    const struct cores *cores = &plan->cores;
    return cores->triangle_bytes + cores->clique_bytes +
           cores->programs.count * sizeof(struct core_program) +
           cores->segment_count * sizeof(struct segment) +
           (uint64_t)plan->nodes.all.count * NODE_RECORD_BYTES + NODE_SLACK_BYTES +
           plan->most_steps * (NODE_SLACK_BYTES +
                               TABLE_BYTES_PER_VERTEX * (uint64_t)plan->nodes.statistics->vertices);
}

/* A fused core reads all its parts' inputs at once. It has its own copy of their programs. */
static bool has_room_to_fuse(const struct decomposition *plan, uint64_t most_bytes)
{
    uint64_t bytes = 2 * lasting_bytes(plan);
    for (uint32_t node = 0; node < plan->nodes.all.count; node++)
        bytes += bytes_of(plan->nodes.statistics, decomposition_node(plan, node));
    return bytes <= most_bytes / 2;
}

/* Fuses the cores that are summands by themselves, with one sign. There must be only one output. */
static void fuse_summands(struct decomposition *plan, int sign)
{
    struct fusion fusion = {&plan->cores};
    for (uint32_t i = 0; i < plan->summands.count; i++) {
        struct summand *summand = interned_at(&plan->summands, i);
        if (summand->factor_count == 1 && summand->coefficient * sign > 0 &&
            decomposition_node(plan, summand->factors[0])->kind == NODE_CORE &&
            fusion_add(&fusion, summand->factors[0], (uint64_t)llabs(summand->coefficient)))
            summand->coefficient = 0;
    }
    uint16_t fused = fusion_finish(&fusion);
    if (fused)
        add_summand(plan, 0, &(struct cut_term){.count = 1, .factors = {2 * fused}}, sign);
}

/* Not where a core is a factor of a product too, and would be counted twice. */
static bool may_fuse(const struct decomposition *plan)
{
    uint32_t cores = 0;
    for (uint32_t i = 0; i < plan->summands.count; i++) {
        const struct summand *summand = interned_at(&plan->summands, i);
        for (uint32_t j = 0; j < summand->factor_count && summand->coefficient; j++) {
            bool is_core = decomposition_node(plan, summand->factors[j])->kind == NODE_CORE;
            if (summand->output || (is_core && summand->factor_count > 1))
                return false;
            cores += is_core;
        }
    }
    return cores > 1;
}

/* False if they do not fit. */
static bool lay_out_stages(struct decomposition *plan, uint64_t most_bytes)
{
    uint32_t node_count = plan->nodes.all.count, goals = 0;
    plan->stages = calloc(node_count, sizeof *plan->stages);
    plan->stage_of = calloc(node_count, sizeof *plan->stage_of);
    uint64_t *freed = calloc(node_count, sizeof *freed), bytes = lasting_bytes(plan);
    bool fits = plan->stages && plan->stage_of && freed;
    plan->stage_count = fits;
    for (uint32_t i = 0; fits && i < plan->summands.count; i++) {
        const struct summand *summand = interned_at(&plan->summands, i);
        for (uint32_t j = 0; j < summand->factor_count && summand->coefficient; j++)
            schedule_goal(plan, summand->factors[j]);
    }
    for (uint32_t node = 0; fits && node < node_count; node++)
        if (decomposition_node(plan, node)->kind == NODE_COLUMN)
            schedule_goal(plan, node);
    for (uint32_t i = 1; fits && i < plan->stage_count; i++)
        node_visit_inputs(plan, decomposition_node(plan, plan->stages[i].node), note_use,
                          &(struct use){plan, i});
    for (uint32_t i = 1; fits && i < plan->stage_count; i++) {
        struct stage_of_plan *stage = &plan->stages[i];
        const struct planned_node *planned = node_at(&plan->nodes, stage->node);
        uint64_t own = bytes_of(plan->nodes.statistics, &planned->node);
        stage->total = planned->node.extent == OVER_GRAPH ? plan->total_count++ : 0;
        stage->goal = goals;
        goals += stage->is_goal;
        plan->cost += stage->cost = cost_of(plan, planned);
        plan->fingerprint =
            fingerprint_add(plan->fingerprint, (uint64_t)stage->node << 32 | planned->node.count);
        freed[stage->last_use] += planned->node.kind == NODE_LISTS ? 0 : own; /* May be an index. */
        plan->bytes = larger(plan->bytes, bytes += own);
        fits = bytes <= most_bytes && plan->total_count <= MAX_TOTALS;
        bytes -= freed[i];
    }
    for (uint32_t i = 0; i < plan->cores.segment_count; i++)
        plan->fingerprint = fingerprint_add(plan->fingerprint, plan->cores.segments[i].end_task);
    free(freed);
    return fits;
}

struct decomposition *decompose(const struct decomposition_request *request)
{
    struct nodes nodes = {
        .statistics = request->statistics, .labels = request->labels, .control = request->control};
    double most_cost = request->most_cost;
    struct decomposition *plan =
        most_cost > 4 * request->prices->launch ? calloc(1, sizeof *plan) : NULL;
    if (!plan)
        return NULL;
    plan->nodes = nodes;
    plan->nodes.most_effort = fmin(MOST_EFFORT, EFFORT_SHARE_OF_SEARCH * most_cost);
    plan->prices = *request->prices;
    plan->cores = cores_start(&plan->nodes, &plan->prices, request->kernels);
    plan->summands =
        (struct interned){offsetof(struct summand, coefficient), sizeof(struct summand)};
    plan->symmetries = calloc(request->counted_count, sizeof *plan->symmetries);
    plan->nodes.has_given_up = !plan->symmetries;
    nodes_start(&plan->nodes);

    struct interned known = {sizeof(struct term), sizeof(struct cut_term)};
    for (uint32_t i = 0; i < request->counted_count && !plan->nodes.has_given_up; i++)
        add_output(plan, request, i, &known);
    plan->term_count = known.count;
    interned_free(&known);
    interned_free(&plan->cores.parts);
    for (uint32_t i = 0; i < plan->cores.programs.count; i++)
        plan->most_steps = larger(plan->most_steps, decomposition_programs(plan)[i].step_count);
    if (!plan->nodes.has_given_up && may_fuse(plan) &&
        has_room_to_fuse(plan, request->most_bytes)) {
        fuse_summands(plan, 1);
        fuse_summands(plan, -1);
    }
    if (nodes_spend(&plan->nodes, 0) && lay_out_stages(plan, request->most_bytes) &&
        plan->cost < most_cost)
        return plan;
    decomposition_free(plan);
    return NULL;
}

void decomposition_free(struct decomposition *decomposition)
{
    if (!decomposition)
        return;
    interned_free(&decomposition->nodes.all);
    interned_free(&decomposition->summands);
    cores_free(&decomposition->cores);
    free(decomposition->symmetries);
    free(decomposition->stages);
    free(decomposition->stage_of);
    free(decomposition);
}

static void multiply_wide(struct count *count, uint128_t factor)
{
    struct count high = *count;
    count_multiply(count, (uint64_t)factor);
    count_multiply(&high, (uint64_t)(factor >> 64));
    memmove(high.words + 1, high.words, sizeof high.words - sizeof *high.words);
    high.words[0] = 0;
    count_add(count, &high);
}

bool decomposition_result(const struct decomposition *decomposition,
                          const uint128_t totals[MAX_TOTALS], uint32_t output,
                          struct count *subgraphs)
{
    struct count taken = {0};
    *subgraphs = taken;
    for (uint32_t i = 0; i < decomposition->summands.count; i++) {
        const struct summand *summand = interned_at(&decomposition->summands, i);
        if (summand->output != output || !summand->coefficient)
            continue;
        struct count product = count_of((uint128_t)llabs(summand->coefficient));
        for (uint32_t j = 0; j < summand->factor_count; j++)
            multiply_wide(
                &product,
                totals[decomposition->stages[decomposition->stage_of[summand->factors[j]]].total]);
        count_add(summand->coefficient < 0 ? &taken : subgraphs, &product);
    }
    return count_subtract(subgraphs, &taken) &&
           count_divide(subgraphs, decomposition->symmetries[output]) == 0;
}
