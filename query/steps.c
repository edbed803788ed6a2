#include "query/steps.h"

#include "query/mask.h"

static bool labels_clash(uint32_t one, uint32_t other)
{
    return one != other && one != NO_LABEL && other != NO_LABEL;
}

static bool may_coincide(const struct pattern *pattern, const struct match_order *order, int one,
                         int other)
{
    return order->tallies ? mask_has(order->tallies[one].some_have, other)
                          : !labels_clash(pattern->labels[one], pattern->labels[other]);
}

/* What the pattern asks of `vertex` beside the first `levels` levels.
 *
 * Of the maps that differ by a symmetry, just one has each level's vertex above (or below) the rest
 * of its orbit (Grochow and Kellis, 2007). Later orbits lie within earlier ones or apart from them,
 * so `below` comes out transitively closed. */
static struct match_step conditions_of(const struct pattern *pattern,
                                       const struct match_order *order, int vertex, int levels)
{
    struct match_step step = {.label = pattern->labels[vertex],
                              .pin = pattern->pins[vertex],
                              .list = pattern->lists[vertex],
                              .roles = order->tallies ? ~order->tallies[vertex].some_lack : 0};
    for (int level = 0; level < levels; level++) {
        int earlier = order->vertex_at[level];
        if (mask_has(pattern->joined[vertex], earlier))
            step.joined |= mask_of(level);
        if (mask_has(pattern->arcs[earlier], vertex))
            step.arc_from |= mask_of(level);
        if (mask_has(pattern->arcs[vertex], earlier))
            step.arc_to |= mask_of(level);
        if (order->breaking != NOT_BROKEN && mask_has(order->orbits[earlier], vertex))
            *(mask_has(order->lowest, earlier) ? &step.above : &step.below) |= mask_of(level);
        if (may_coincide(pattern, order, vertex, earlier))
            step.distinct |= mask_of(level);
    }
    step.distinct = (step.distinct & ~step.joined & ~step.below) | step.above;
    if (pattern->induced) {
        step.apart = mask_below(levels) & ~step.joined;
        step.no_arc_from = step.arc_to & ~step.arc_from;
        step.no_arc_to = step.arc_from & ~step.arc_to;
    }
    return step;
}

/* Two classes are never induced or pinned, and without roles have at most one list between them. */
static struct match_step conditions_of_both(const struct match_step *one,
                                            const struct match_step *other)
{
    return (struct match_step){.joined = one->joined | other->joined,
                               .arc_from = one->arc_from | other->arc_from,
                               .arc_to = one->arc_to | other->arc_to,
                               .below = one->below | other->below,
                               .distinct = one->distinct & other->distinct,
                               .label = one->label == NO_LABEL ? other->label : one->label,
                               .pin = NO_PIN,
                               .list = one->list.count ? one->list : other->list,
                               .roles = one->roles | other->roles};
}

/* `distinct` is left out: every step differs from all earlier levels in one way or another. */
static bool implies(const struct match_step *step, const struct match_step *earlier)
{
    uint32_t degree = step->min_degree ? step->min_degree : (uint32_t)mask_size(step->joined);
    return mask_within(earlier->joined, step->joined) && mask_within(earlier->apart, step->apart) &&
           mask_within(earlier->arc_from, step->arc_from) &&
           mask_within(earlier->arc_to, step->arc_to) &&
           mask_within(earlier->no_arc_from, step->no_arc_from) &&
           mask_within(earlier->no_arc_to, step->no_arc_to) &&
           mask_within(earlier->below, step->below) && mask_within(earlier->above, step->above) &&
           earlier->min_degree <= degree &&
           (earlier->label == NO_LABEL || earlier->label == step->label) &&
           earlier->pin == NO_PIN && mask_within(earlier->roles, step->roles) &&
           (!earlier->list.count || pin_lists_equal(earlier->list, step->list));
}

/* Whether the candidates took more finding than a look at one list. */
static bool is_worth_reusing(const struct match_step *step)
{
    return mask_has_several(step->joined) ||
           (step->joined &&
            (step->label != NO_LABEL || step->list.count || step->apart || step->roles));
}

static void choose_reuse(struct match_step *step, const struct match_step *steps, int levels)
{
    step->reuse = -1;
    for (int level = 0; level < levels; level++) {
        const struct match_step *earlier = &steps[level];
        if (is_worth_reusing(earlier) && implies(step, earlier) &&
            (step->reuse < 0 || mask_size(earlier->joined) >= mask_size(steps[step->reuse].joined)))
            step->reuse = level;
    }
}

static void write_tail(struct match_search *search, const struct match_order *order,
                       const uint64_t classes[2])
{
    struct match_tail *tail = &search->tail;
    for (int i = 0; i < 2 && classes[i]; i++) {
        tail->chosen[i] = mask_size(classes[i]);
        tail->sets[tail->set_count++] =
            conditions_of(&search->pattern, order, mask_first(classes[i]), order->visited);
    }
    if (tail->set_count == 2 && !labels_clash(tail->sets[0].label, tail->sets[1].label))
        tail->sets[tail->set_count++] = conditions_of_both(&tail->sets[0], &tail->sets[1]);
    for (int i = 0; i < tail->set_count; i++)
        choose_reuse(&tail->sets[i], search->steps, order->visited);
}

static int depth_of_candidates(const struct match_step *step)
{
    return (int)bit_width(step->joined | step->apart | step->below | 1);
}

static int depth_of_group(const struct match_search *search, const struct match_order *order,
                          uint64_t members)
{
    uint64_t depth = 0;
    while (members) {
        struct match_step step =
            conditions_of(&search->pattern, order, mask_take(&members), order->visited);
        depth = larger(depth, larger(depth_of_candidates(&step), bit_width(step.distinct)));
    }
    return (int)depth;
}

/* At each depth the checks come first, since they may spare the rest. */
static void insert_group(struct match_search *search, struct match_group group)
{
    struct match_group *place = search->groups + search->group_count++;
    for (; place > search->groups && place[-1].depth + group.only_checks > group.depth; place--)
        *place = place[-1];
    *place = group;
}

static void write_group(struct match_search *search, const struct match_order *order,
                        uint64_t members, int depth)
{
    struct match_group group = {search->visited + search->grouped_sets, .depth = depth};
    for (; members; members &= ~order->orbits[mask_first(members)]) {
        int set = search->visited + search->grouped_sets++;
        uint8_t chosen = group.chosen[group.sets++] = mask_size(order->orbits[mask_first(members)]);
        struct match_step *step = &search->steps[set];
        *step = conditions_of(&search->pattern, order, mask_first(members), order->visited);
        choose_reuse(step, search->steps, depth);
        /* The filter has seen to it that a single neighbour has enough. */
        if (mask_has_several(step->joined) && depth_of_candidates(step) < depth)
            insert_group(search,
                         (struct match_group){set, 1, {chosen}, depth_of_candidates(step), true});
    }
    insert_group(search, group);
}

/* The engines are quickest at a tail, so a group becomes that if it fits and is alone in waiting
 * for the last level. */
static void write_groups(struct match_search *search, const struct match_order *order)
{
    int depths[MAX_PATTERN_VERTICES], at_last_level = 0;
    for (int group = 0; group < order->group_count; group++) {
        depths[group] = depth_of_group(search, order, order->groups[group]);
        at_last_level += depths[group] == order->visited;
    }
    for (int group = 0; group < order->group_count; group++) {
        uint64_t members = order->groups[group], first = order->orbits[mask_first(members)];
        uint64_t rest = members & ~first;
        if (depths[group] == order->visited && at_last_level == 1 &&
            (!rest || rest == order->orbits[mask_first(rest)]))
            write_tail(search, order, (uint64_t[]){first, rest});
        else
            write_group(search, order, members, depths[group]);
    }
}

/* Later vertices that imply a step compete with its own for the same candidates. Without this the
 * leaves of a star, which must fall, would be tried in every order that ends too soon. */
static void count_competitors(struct match_search *search, int level)
{
    struct match_step *step = &search->steps[level];
    uint32_t others = 0;
    for (int later = level + 1; later < search->visited; later++)
        others += implies(&search->steps[later], step);
    for (int i = 0; i < 2; i++)
        others += search->tail.chosen[i] * implies(&search->tail.sets[i], step);
    step->min_candidates = others && step->joined ? others + 1 : 0;
}

void match_steps_write(struct match_search *search, const struct pattern *pattern,
                       const struct match_order *order)
{
    *search = (struct match_search){.levels = pattern->vertices,
                                    .visited = order->visited,
                                    .pattern = *pattern,
                                    .breaking = order->breaking};
    for (int level = 0; level < pattern->vertices; level++)
        search->vertex_at[level] = order->vertex_at[level];
    for (int level = 0; level < order->visited; level++) {
        int vertex = order->vertex_at[level], degree = mask_size(pattern->joined[vertex]);
        struct match_step *step = &search->steps[level];
        *step = conditions_of(pattern, order, vertex, level);
        step->min_degree = degree > mask_size(step->joined) && !step->roles ? degree : 0;
        choose_reuse(step, search->steps, level);
    }
    write_tail(search, order, order->tail);
    write_groups(search, order);
    for (int level = 0; level < order->visited; level++)
        count_competitors(search, level);
}
