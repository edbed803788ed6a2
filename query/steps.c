#include "query/steps.h"

#include "query/mask.h"

static bool labels_clash(uint32_t one, uint32_t other)
{
    return one != other && one != NO_LABEL && other != NO_LABEL;
}

/* What the pattern asks of `vertex` beside the first `levels` levels.
 *
 * Of the maps that differ by a symmetry, just one has each level's vertex above the rest of its
 * orbit (Grochow and Kellis, 2007). Later orbits lie within earlier ones or apart from them, so
 * `below` comes out transitively closed. */
static struct match_step conditions_of(const struct pattern *pattern,
                                       const struct match_order *order, int vertex, int levels)
{
    struct match_step step = {.label = pattern->labels[vertex],
                              .pin = pattern->pins[vertex],
                              .list = pattern->lists[vertex]};
    for (int level = 0; level < levels; level++) {
        int earlier = order->vertex_at[level];
        if (mask_has(pattern->joined[vertex], earlier))
            step.joined |= mask_of(level);
        if (mask_has(pattern->arcs[earlier], vertex))
            step.arc_from |= mask_of(level);
        if (mask_has(pattern->arcs[vertex], earlier))
            step.arc_to |= mask_of(level);
        if (!order->all_embeddings && mask_has(order->orbits[earlier], vertex))
            step.below |= mask_of(level);
    }
    if (pattern->induced) {
        step.apart = mask_below(levels) & ~step.joined;
        step.no_arc_from = step.arc_to & ~step.arc_from;
        step.no_arc_to = step.arc_from & ~step.arc_to;
    }
    return step;
}

/* Two classes are never induced or pinned, and have at most one list between them. */
static struct match_step conditions_of_both(const struct match_step *one,
                                            const struct match_step *other)
{
    return (struct match_step){.joined = one->joined | other->joined,
                               .arc_from = one->arc_from | other->arc_from,
                               .arc_to = one->arc_to | other->arc_to,
                               .below = one->below | other->below,
                               .label = one->label == NO_LABEL ? other->label : one->label,
                               .pin = NO_PIN,
                               .list = one->list.count ? one->list : other->list};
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
           mask_within(earlier->below, step->below) && earlier->min_degree <= degree &&
           (earlier->label == NO_LABEL || earlier->label == step->label) &&
           earlier->pin == NO_PIN &&
           (!earlier->list.count || pin_lists_equal(earlier->list, step->list));
}

/* Whether the candidates took more finding than a look at one list. */
static bool is_worth_reusing(const struct match_step *step)
{
    return mask_has_several(step->joined) ||
           (step->joined && (step->label != NO_LABEL || step->list.count || step->apart));
}

/* Sets `distinct` and `reuse`, which follow from the other conditions and the earlier steps. */
static void relate_to_earlier(struct match_step *step, const struct match_step *steps, int levels)
{
    step->distinct = mask_below(levels) & ~step->joined & ~step->below;
    step->reuse = -1;
    for (int level = 0; level < levels; level++) {
        const struct match_step *earlier = &steps[level];
        if (labels_clash(earlier->label, step->label))
            step->distinct &= ~mask_of(level);
        else if (is_worth_reusing(earlier) && implies(step, earlier) &&
                 (step->reuse < 0 ||
                  mask_size(earlier->joined) >= mask_size(steps[step->reuse].joined)))
            step->reuse = level;
    }
}

static void write_tail(struct match_search *search, const struct pattern *pattern,
                       const struct match_order *order)
{
    struct match_tail *tail = &search->tail;
    for (int i = 0; i < 2 && order->tail[i]; i++) {
        tail->chosen[i] = mask_size(order->tail[i]);
        tail->sets[tail->set_count++] =
            conditions_of(pattern, order, mask_first(order->tail[i]), order->visited);
    }
    if (tail->set_count == 2 && !labels_clash(tail->sets[0].label, tail->sets[1].label))
        tail->sets[tail->set_count++] = conditions_of_both(&tail->sets[0], &tail->sets[1]);
    for (int i = 0; i < tail->set_count; i++)
        relate_to_earlier(&tail->sets[i], search->steps, order->visited);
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
    *search = (struct match_search){.levels = pattern->vertices, .visited = order->visited};
    for (int level = 0; level < pattern->vertices; level++)
        search->vertex_at[level] = order->vertex_at[level];
    for (int level = 0; level < order->visited; level++) {
        int vertex = order->vertex_at[level], degree = mask_size(pattern->joined[vertex]);
        struct match_step *step = &search->steps[level];
        *step = conditions_of(pattern, order, vertex, level);
        step->min_degree = degree > mask_size(step->joined) ? degree : 0;
        relate_to_earlier(step, search->steps, level);
    }
    write_tail(search, pattern, order);
    for (int level = 0; level < order->visited; level++)
        count_competitors(search, level);
}
