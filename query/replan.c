/* An order of all the pattern's vertices decides a plan: a vertex that comes after all of its
 * neighbours is counted if its group has room, and any other is visited. A greedy order is improved
 * by moving one vertex at a time, and a move for the worse is kept if it is only slightly so. */
#include "query/replan.h"

#include "query/steps.h"

#include <math.h>
#include <string.h>

/* Work is in entries of lists. These are for a partial match, and for a lookup in a list. */
static const double MATCH_WORK = 8, LOOKUP_WORK = 4;
/* That a vertex beside one of a match's vertices is beside a second too, at the least. Each further
 * one shows that they lie in a cluster, and halves the odds of a miss. */
static const double LEAST_CLOSURE = 0.1;
static const double TOLERATED_LOSS = 0.15;
/* Moves are tried until they have taken about as long as the search is expected to, within these
 * bounds. Appraising one is this much work for each vertex and edge of the pattern. */
static const double MOVE_WORK = 250, LEAST_PLANNING_WORK = 2e6, MOST_PLANNING_WORK = 8e7;
/* A search starts again only for so many times less work, or fewer candidates. */
static const double LEAST_GAIN = 2;

struct model {
    const struct pattern *pattern;
    const struct role_tally *tallies;
    const uint64_t *twins;
    uint64_t countable;
    int pinned;                           /* These come first. */
    double members[MAX_PATTERN_VERTICES]; /* Of its label. */
    double degree[MAX_PATTERN_VERTICES];
    float fanout[MAX_PATTERN_VERTICES][MAX_PATTERN_VERTICES];
};

struct draft {
    uint8_t order[MAX_PATTERN_VERTICES];
    uint64_t counted;
    uint64_t group_of[MAX_PATTERN_VERTICES]; /* Of the counted vertices. */
    double cost;
};

/* For one partial match. */
struct estimate {
    double work, candidates;
};

static struct estimate estimate_step(const struct model *model, int vertex, uint64_t placed)
{
    uint64_t joined = model->pattern->joined[vertex] & placed;
    double all = (double)model->tallies[vertex].candidates;
    if (!joined)
        return (struct estimate){MATCH_WORK + model->members[vertex], all};
    int source = mask_first(joined);
    double shortest = model->members[vertex];
    for (uint64_t rest = joined; rest;) {
        int other = mask_take(&rest);
        shortest = model->degree[other] < shortest ? model->degree[other] : shortest;
        source = model->fanout[other][vertex] < model->fanout[source][vertex] ? other : source;
    }
    struct estimate step = {MATCH_WORK + shortest, model->fanout[source][vertex]};
    double miss = 1 - LEAST_CLOSURE;
    for (uint64_t rest = joined & ~mask_of(source); rest && all > 0; miss /= 2) {
        double share = model->fanout[mask_take(&rest)][vertex] / all;
        step.work += LOOKUP_WORK * step.candidates;
        step.candidates *= share < 1 ? 1 - (1 - share) * miss : 1;
    }
    return step;
}

static bool group_fits(const struct model *model, uint64_t group)
{
    uint64_t others = group & ~model->twins[mask_first(group)];
    return mask_size(group) <= MAX_GROUP_SETS || !others ||
           mask_within(others, model->twins[mask_first(others)]);
}

static void choose_counted(const struct model *model, struct draft *draft)
{
    const struct pattern *pattern = model->pattern;
    uint64_t visited = mask_of(draft->order[0]);
    draft->counted = 0;
    for (int i = pattern->induced ? pattern->vertices - 1 : 1; i < pattern->vertices; i++) {
        int vertex = draft->order[i];
        bool is_counted = mask_has(model->countable, vertex) &&
                          (pattern->induced || mask_within(pattern->joined[vertex], visited));
        uint64_t group = mask_of(vertex);
        for (uint64_t rivals = model->tallies[vertex].some_have & draft->counted;
             is_counted && rivals; rivals &= ~group)
            group |= draft->group_of[mask_first(rivals)];
        if (!is_counted || !group_fits(model, group)) {
            visited |= mask_of(vertex);
            continue;
        }
        draft->counted |= group;
        for (uint64_t rest = group; rest;)
            draft->group_of[mask_take(&rest)] = group;
    }
}

/* The visited vertices that a group must wait for, and its work then. */
static uint64_t group_needs(const struct model *model, const struct draft *draft, uint64_t group,
                            double *work)
{
    uint64_t needs = model->pattern->induced ? mask_below(model->pattern->vertices) : 0;
    double candidates = 0, sets = 0;
    *work = 0;
    for (uint64_t rest = group; rest; sets++) {
        int vertex = mask_first(rest);
        struct estimate set = estimate_step(model, vertex, ~draft->counted);
        *work += set.work;
        candidates += set.candidates;
        needs |= model->pattern->joined[vertex] | model->tallies[vertex].some_have;
        rest &= ~model->twins[vertex];
    }
    *work += LOOKUP_WORK * candidates * (sets - 1) / 2;
    return needs & ~draft->counted;
}

/* Were less than one partial match expected, the rest of the order would seem to cost nothing. */
static double extended(double matches, double candidates)
{
    return matches * candidates < 1 ? 1 : matches * candidates;
}

static void appraise(const struct model *model, struct draft *draft)
{
    const struct pattern *pattern = model->pattern;
    choose_counted(model, draft);
    double matches = 1, cost = 0, matches_at[MAX_PATTERN_VERTICES];
    uint64_t placed = 0;
    for (int i = 0; i < pattern->vertices; i++) {
        int vertex = draft->order[i];
        if (mask_has(draft->counted, vertex))
            continue;
        struct estimate step = estimate_step(model, vertex, placed);
        cost += matches * step.work;
        matches = extended(matches, step.candidates);
        placed |= mask_of(vertex);
        matches_at[i] = matches;
        /* A counted vertex that has no candidates ends the branch. */
        for (uint64_t rest = pattern->joined[vertex] & draft->counted; rest;) {
            int other = mask_take(&rest);
            if (mask_has_several(pattern->joined[other]) &&
                mask_within(pattern->joined[other], placed)) {
                step = estimate_step(model, other, placed);
                cost += matches * step.work / 2;
                matches = extended(matches, step.candidates / (1 + step.candidates));
            }
        }
    }
    for (uint64_t rest = draft->counted; rest; rest &= ~draft->group_of[mask_first(rest)]) {
        double work;
        uint64_t needs = group_needs(model, draft, draft->group_of[mask_first(rest)], &work);
        int last = pattern->vertices - 1;
        while (last && !mask_has(needs, draft->order[last]))
            last--;
        cost += matches_at[last] * work;
    }
    draft->cost = cost + matches * MATCH_WORK;
}

/* Few candidates and many neighbours come first, and a vertex that nothing waits for comes last. */
static void order_greedily(const struct model *model, struct draft *draft)
{
    const struct pattern *pattern = model->pattern;
    const double delay_of_dead_end = 1e6;
    uint64_t placed = 0;
    for (int i = 0; i < pattern->vertices; placed |= mask_of(draft->order[i++])) {
        double best = INFINITY;
        for (uint64_t rest = mask_below(pattern->vertices) & ~placed; rest && i >= model->pinned;) {
            int vertex = mask_take(&rest);
            double priority = estimate_step(model, vertex, placed).candidates /
                              (1 + mask_size(pattern->joined[vertex]));
            priority *= mask_within(pattern->joined[vertex], placed) ? delay_of_dead_end : 1;
            if (priority < best) {
                best = priority;
                draft->order[i] = (uint8_t)vertex;
            }
        }
    }
    appraise(model, draft);
}

static uint32_t draw_below(uint64_t *state, uint32_t bound)
{
    *state = *state * UINT64_C(6364136223846793005) + 1;
    return (uint32_t)((*state >> 32) * bound >> 32);
}

static void improve(const struct model *model, struct draft *best, const struct control *control)
{
    uint32_t movable = (uint32_t)(model->pattern->vertices - model->pinned);
    struct draft present = *best;
    uint64_t state = 1;
    double move_work = 0, spent = 0;
    for (int vertex = 0; vertex < model->pattern->vertices; vertex++)
        move_work += MOVE_WORK * (1 + mask_size(model->pattern->joined[vertex]) / 2.0);
    while (movable > 1 && !control_stopped(control) &&
           spent < fmin(fmax(best->cost, LEAST_PLANNING_WORK), MOST_PLANNING_WORK)) {
        spent += move_work;
        struct draft next = present;
        uint8_t *order = next.order + model->pinned;
        uint32_t from = draw_below(&state, movable), to = draw_below(&state, movable);
        uint8_t moved = order[from];
        memmove(order + from, order + from + 1, movable - 1 - from);
        memmove(order + to + 1, order + to, movable - 1 - to);
        order[to] = moved;
        appraise(model, &next);
        if (next.cost <= present.cost * (1 + TOLERATED_LOSS * draw_below(&state, 100) / 100))
            present = next;
        if (present.cost < best->cost)
            *best = present;
    }
}

static void model_write(struct model *model, const struct replan_request *request,
                        const uint64_t *twins)
{
    const struct pattern *pattern = &request->first->pattern;
    const struct labels *labels = request->labels;
    *model = (struct model){pattern, request->report->tallies, twins};
    for (int vertex = 0; vertex < pattern->vertices; vertex++) {
        const struct role_tally *tally = &model->tallies[vertex];
        uint32_t label = pattern->labels[vertex], listed = pattern->lists[vertex].count;
        bool is_pinned = pattern->pins[vertex] != NO_PIN;
        double members = labels && label < labels->count ? labels->sizes[label] : request->vertices;
        double weight = fmax((double)tally->degrees, 1);
        model->pinned += is_pinned;
        model->members[vertex] = is_pinned ? 1 : listed ? fmin(listed, members) : members;
        model->degree[vertex] = (double)tally->squared_degrees / weight;
        /* The filter has left each candidate at least one, though a sample may miss it. */
        for (int other = 0; other < pattern->vertices; other++)
            model->fanout[vertex][other] =
                (float)fmin(fmax((double)tally->fanout[other] / weight, 1),
                            (double)model->tallies[other].candidates);
    }
}

static bool has_filtered_much(const struct replan_request *request)
{
    double left = 0;
    for (int vertex = 0; vertex < request->first->levels; vertex++)
        left += (double)request->report->tallies[vertex].candidates;
    return LEAST_GAIN * left <= (double)request->report->first_roles;
}

static void write_order(struct match_order *order, const struct model *model,
                        const struct draft *draft)
{
    for (int i = 0; i < model->pattern->vertices; i++)
        if (!mask_has(draft->counted, draft->order[i]))
            order->vertex_at[order->visited++] = draft->order[i];
    for (uint64_t rest = draft->counted; rest; rest &= ~draft->group_of[mask_first(rest)])
        order->groups[order->group_count++] = draft->group_of[mask_first(rest)];
}

bool replan_search(struct match_search *search, const struct replan_request *request,
                   const struct control *control)
{
    const struct match_search *first = request->first;
    const struct pattern *pattern = &first->pattern;
    struct symmetry symmetry;
    struct colouring all;
    struct model model;
    symmetry_start(&symmetry, pattern, control, &all);
    model_write(&model, request, symmetry.twins);

    struct draft as_first = {0};
    for (int level = 0; level < first->levels; level++) {
        as_first.order[level] = (uint8_t)first->vertex_at[level];
        model.countable |= level >= first->visited ? mask_of(first->vertex_at[level]) : 0;
    }
    appraise(&model, &as_first);
    double first_cost = as_first.cost;

    bool is_listing = first->visited == first->levels;
    model.countable = is_listing ? 0 : mask_below(pattern->vertices);
    for (int level = 0; level < model.pinned; level++)
        model.countable &= ~mask_of(first->vertex_at[level]);
    appraise(&model, &as_first);
    struct draft best = as_first;
    order_greedily(&model, &best);
    if (!(best.cost < as_first.cost))
        best = as_first;
    improve(&model, &best, control);
    /* The model knows nothing of symmetries, so a small gain may be none. */
    if (!(LEAST_GAIN * best.cost < as_first.cost))
        best = as_first;
    if (!(request->must_replan || LEAST_GAIN * best.cost < first_cost ||
          has_filtered_much(request)))
        return false;

    struct match_order order = {.breaking = first->breaking, .tallies = model.tallies};
    write_order(&order, &model, &best);
    match_order_break_symmetries(&order, &symmetry, &all);
    match_steps_write(search, pattern, &order);
    return !control_stopped(control);
}
