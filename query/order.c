/* Branch and bound over orders, trying the most promising vertex first. For a large pattern only
 * the first vertex has alternatives, which makes it a greedy choice from several starts.
 *
 * The symmetries that an order breaks change its cost, so the stabiliser chain is built on the way.
 * Of vertices that look alike only one is tried: nearly always they share an orbit. */
#include "query/order.h"

#include "query/cost.h"
#include "query/mask.h"

/* Every choice is tried for so many unpinned vertices, and two at each level for a few more. */
enum { EXHAUSTIVE_VERTICES = 6, TWO_WAY_VERTICES = 8, GREEDY_STARTS = 6 };

/* How much a greedy choice puts off a vertex that the tail might count by arithmetic: for each of
 * its twins, and if nothing depends on it. */
static const double DELAY_PER_TWIN = 4, DELAY_OF_DEAD_END = 1000;

/* However rare they are on average, twins abound at hubs, where visiting them does not prune. */
static const double LEAST_FURTHER_TWINS = 2;

struct chooser {
    const struct pattern *pattern;
    bool listing;
    uint64_t everything, pinned;
    struct symmetry symmetry;
    struct cost_model model;

    struct order_prefix prefix;
    int vertex_at[MAX_PATTERN_VERTICES];
    double matches[MAX_PATTERN_VERTICES + 1]; /* Partial ones, by their length. */

    bool found;
    double best_cost;
    struct match_order *best;
};

static uint64_t unplaced(const struct chooser *chooser)
{
    return chooser->everything & ~chooser->prefix.placed;
}

static bool is_dead_end(const struct chooser *chooser, int vertex)
{
    return mask_within(chooser->pattern->joined[vertex], chooser->prefix.placed);
}

/* No step could then say which candidates the classes share. */
static bool have_two_lists(const struct pattern *pattern, const uint64_t classes[2])
{
    struct pin_list one = pattern->lists[mask_first(classes[0])],
                    other = pattern->lists[mask_first(classes[1])];
    return one.count && other.count && !pin_lists_equal(one, other);
}

/* Whether the unplaced vertices need no visit, and if so their classes. */
static bool rest_is_tail(const struct chooser *chooser, uint64_t tail[2])
{
    uint64_t rest = unplaced(chooser);
    tail[0] = tail[1] = 0;
    if (chooser->listing)
        return !rest;
    if (mask_has_several(rest) && (chooser->pattern->induced || rest & chooser->pinned))
        return false;
    for (int i = 0; i < 2 && rest; i++) {
        if (!is_dead_end(chooser, mask_first(rest)))
            return false;
        tail[i] = chooser->symmetry.twins[mask_first(rest)] & rest;
        rest &= ~tail[i];
    }
    return !rest && !(tail[1] && have_two_lists(chooser->pattern, tail));
}

/* The length of the shortest partial match that settles the candidates of `vertex`. */
static int settled_at(const struct chooser *chooser, int level, int vertex)
{
    uint64_t conditions = chooser->pattern->joined[vertex] | chooser->prefix.above[vertex];
    while (level && !chooser->pattern->induced &&
           !mask_has(conditions, chooser->vertex_at[level - 1]))
        level--;
    return level;
}

/* One intersection for each set, made as soon as the partial match settles it. */
static double tail_cost(const struct chooser *chooser, int level, const uint64_t tail[2])
{
    double cost = 0;
    uint64_t both = 0;
    int latest = 0;
    for (int i = 0; i < 2 && tail[i]; i++) {
        int vertex = mask_first(tail[i]), settled = settled_at(chooser, level, vertex);
        cost += chooser->matches[settled] *
                cost_of_step(&chooser->model, &chooser->prefix, mask_of(vertex)).work;
        both |= mask_of(vertex);
        latest = settled > latest ? settled : latest;
    }
    if (tail[1])
        cost +=
            chooser->matches[latest] * cost_of_step(&chooser->model, &chooser->prefix, both).work;
    return cost;
}

/* The smaller class goes first, since tail_ways() loops over it; then the one settled later. */
static bool classes_are_reversed(const struct chooser *chooser, int level, const uint64_t tail[2])
{
    if (!tail[1] || mask_size(tail[0]) != mask_size(tail[1]))
        return tail[1] && mask_size(tail[1]) < mask_size(tail[0]);
    return settled_at(chooser, level, mask_first(tail[1])) >
           settled_at(chooser, level, mask_first(tail[0]));
}

static bool beats_best(const struct chooser *chooser, double cost)
{
    return !chooser->found || cost < chooser->best_cost; /* Either may be infinite. */
}

static void keep_as_best(struct chooser *chooser, int level, const uint64_t tail[2], double cost)
{
    struct match_order *best = chooser->best;
    chooser->found = true;
    chooser->best_cost = cost;
    best->visited = level;
    for (int i = 0; i < level; i++) {
        int vertex = best->vertex_at[i] = chooser->vertex_at[i];
        best->orbits[vertex] = chooser->prefix.orbits[vertex];
    }
    /* With all their neighbours fixed, the tail's vertices can move only among their twins. */
    bool reversed = classes_are_reversed(chooser, level, tail);
    for (int i = 0; i < 2; i++) {
        best->tail[i] = tail[i ^ reversed];
        for (uint64_t rest = best->tail[i]; rest;) {
            best->orbits[mask_first(rest)] = rest;
            best->vertex_at[level++] = mask_take(&rest);
        }
    }
}

/* Pins come first. A new component may start only when the others have at most dead ends left. */
static uint64_t allowed_next(const struct chooser *chooser)
{
    uint64_t rest = unplaced(chooser), frontier = 0, reached = 0;
    if (rest & chooser->pinned)
        return mask_of(mask_first(rest & chooser->pinned));
    for (uint64_t vertices = rest; vertices;) {
        int vertex = mask_take(&vertices);
        if (chooser->pattern->joined[vertex] & chooser->prefix.placed) {
            frontier |= mask_of(vertex);
            reached |= chooser->pattern->joined[vertex];
        }
    }
    return reached & rest ? frontier : rest;
}

static struct step_cost cost_of_visit(const struct chooser *chooser, int vertex)
{
    struct step_cost cost = cost_of_step(&chooser->model, &chooser->prefix, mask_of(vertex));
    uint64_t apart_twins = chooser->symmetry.twins[vertex] & ~chooser->pattern->joined[vertex];
    if (apart_twins & chooser->prefix.placed && cost.candidates < LEAST_FURTHER_TWINS)
        cost.candidates = LEAST_FURTHER_TWINS;
    return cost;
}

/* The lower it is, the sooner a vertex is tried. */
static double greedy_priority(const struct chooser *chooser, int vertex, struct step_cost cost)
{
    double priority = cost.candidates;
    if (cost.candidates >= 1 && is_dead_end(chooser, vertex))
        priority *= DELAY_OF_DEAD_END;
    if (chooser->listing || chooser->pattern->induced)
        return priority;
    uint64_t twins = chooser->symmetry.twins[vertex] & ~chooser->pattern->joined[vertex];
    for (twins &= unplaced(chooser); mask_has_several(twins); mask_take(&twins))
        priority *= DELAY_PER_TWIN;
    return priority;
}

static int choices_to_try(const struct chooser *chooser)
{
    int free_vertices = mask_size(chooser->everything & ~chooser->pinned);
    if (free_vertices <= EXHAUSTIVE_VERTICES)
        return EXHAUSTIVE_VERTICES;
    if (chooser->prefix.placed == chooser->pinned)
        return GREEDY_STARTS;
    return free_vertices <= TWO_WAY_VERTICES ? 2 : 1;
}

/* Places a vertex whose orbit is set, or takes it back. */
static void toggle(struct order_prefix *prefix, int vertex)
{
    prefix->placed ^= mask_of(vertex);
    for (uint64_t later = prefix->orbits[vertex] & ~mask_of(vertex); later;)
        prefix->above[mask_take(&later)] ^= mask_of(vertex);
}

/* `colouring` fixes the `level` vertices placed so far, and `cost` is theirs. */
static void extend(struct chooser *chooser, int level, const struct colouring *colouring,
                   double cost)
{
    uint64_t tail[2];
    if (rest_is_tail(chooser, tail)) {
        cost += tail_cost(chooser, level, tail);
        if (beats_best(chooser, cost))
            keep_as_best(chooser, level, tail, cost);
        return;
    }

    struct step_cost costs[MAX_PATTERN_VERTICES];
    double priorities[MAX_PATTERN_VERTICES];
    uint64_t untried = 0;
    for (uint64_t allowed = allowed_next(chooser); allowed;) {
        int vertex = mask_take(&allowed);
        allowed &= ~chooser->symmetry.twins[vertex];
        untried |= mask_of(vertex);
        costs[vertex] = cost_of_visit(chooser, vertex);
        priorities[vertex] = greedy_priority(chooser, vertex, costs[vertex]);
    }

    for (int tries = choices_to_try(chooser); tries && untried; tries--) {
        int vertex = mask_first(untried);
        for (uint64_t others = untried; others;) {
            int other = mask_take(&others);
            vertex = priorities[other] < priorities[vertex] ? other : vertex;
        }
        untried &= ~symmetry_lookalikes(colouring, vertex);
        double matches = chooser->matches[level] * costs[vertex].candidates;
        double next_cost = cost + chooser->matches[level] * costs[vertex].work + matches;
        if (!beats_best(chooser, next_cost) || control_stopped(chooser->symmetry.control))
            continue;

        struct colouring next;
        symmetry_fix(&chooser->symmetry, colouring, vertex, &next);
        chooser->prefix.orbits[vertex] = symmetry_orbit(&chooser->symmetry, colouring, vertex);
        chooser->vertex_at[level] = vertex;
        chooser->matches[level + 1] = matches;
        toggle(&chooser->prefix, vertex);
        extend(chooser, level + 1, &next, next_cost);
        toggle(&chooser->prefix, vertex);
    }
}

static void choose_lowest(struct match_order *order, const struct symmetry *symmetry)
{
    for (int level = 0; level < order->visited && order->breaking == FOR_FIRST_ROWS; level++) {
        int vertex = order->vertex_at[level];
        if (!mask_within(order->orbits[vertex], symmetry->twins[vertex]))
            order->lowest |= mask_of(vertex);
    }
}

static enum symmetry_breaking breaking_for(const struct plan_request *request)
{
    if (request->all_embeddings)
        return NOT_BROKEN;
    return request->wants_few_rows && request->pattern->vertices > TWO_WAY_VERTICES ? FOR_FIRST_ROWS
                                                                                    : FOR_ALL_ROWS;
}

void match_order_choose(struct match_order *order, const struct plan_request *request,
                        const struct control *control)
{
    const struct pattern *pattern = request->pattern;
    struct chooser chooser = {.pattern = pattern,
                              .listing = request->listing,
                              .everything = mask_below(pattern->vertices),
                              .model = cost_model_of(request),
                              .matches = {1},
                              .best = order};
    for (int vertex = 0; vertex < pattern->vertices; vertex++)
        if (pattern->pins[vertex] != NO_PIN)
            chooser.pinned |= mask_of(vertex);
    *order = (struct match_order){.breaking = breaking_for(request)};
    struct colouring all;
    symmetry_start(&chooser.symmetry, pattern, control, &all);
    extend(&chooser, 0, &all, 0);
    choose_lowest(order, &chooser.symmetry);
}

void match_order_break_symmetries(struct match_order *order, const struct symmetry *symmetry,
                                  const struct colouring *all)
{
    struct colouring colouring = *all, next;
    int level = 0;
    for (; level < order->visited; level++, colouring = next) {
        int vertex = order->vertex_at[level];
        order->orbits[vertex] = symmetry_orbit(symmetry, &colouring, vertex);
        symmetry_fix(symmetry, &colouring, vertex, &next);
    }
    choose_lowest(order, symmetry);
    for (int group = 0; group < order->group_count; group++)
        for (uint64_t rest = order->groups[group]; rest;) {
            order->orbits[mask_first(rest)] = symmetry->twins[mask_first(rest)] & rest;
            order->vertex_at[level++] = mask_take(&rest);
        }
}
