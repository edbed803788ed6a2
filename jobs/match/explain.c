#include "jobs/match/explain.h"

#include "jobs/reply_values.h"
#include "query/decompose/decomposition.h"
#include "query/mask.h"
#include "runtime/arithmetic.h"

#include <math.h>

struct wording {
    const struct match_search *search;
    const struct named_pattern *pattern;
    const struct ids *ids;
};

static const char *name_at(const struct wording *wording, int level)
{
    return wording->pattern->names[wording->search->vertex_at[level]];
}

/* NULL for no levels, which leaves the member out. */
static json_t *names_at(const struct wording *wording, uint64_t levels)
{
    json_t *names = levels ? json_array() : NULL;
    while (levels)
        json_array_append_new(names, json_string(name_at(wording, mask_take(&levels))));
    return names;
}

static json_t *pinned_id(const struct wording *wording, uint32_t pin)
{
    return pin == NO_PIN ? NULL : reply_id(ids_get(wording->ids, pin));
}

/* Takes `subject`, which says what the conditions are on. */
static json_t *describe_step(const struct wording *wording, const char *key, json_t *subject,
                             int level, const struct match_step *step)
{
    return json_pack(
        "{so ss* so* so* so* so* so* so* so* so* so* so* so* so* ss*}", key, subject, "label",
        wording->pattern->labels[wording->search->vertex_at[level]], "pin",
        pinned_id(wording, step->pin), "pin_list",
        step->list.count ? json_integer(step->list.count) : NULL, "min_degree",
        step->min_degree ? json_integer(step->min_degree) : NULL, "joined",
        names_at(wording, step->joined), "apart", names_at(wording, step->apart), "arc_from",
        names_at(wording, step->arc_from), "arc_to", names_at(wording, step->arc_to), "no_arc_from",
        names_at(wording, step->no_arc_from), "no_arc_to", names_at(wording, step->no_arc_to),
        "below", names_at(wording, step->below), "above", names_at(wording, step->above),
        "distinct", names_at(wording, step->distinct & ~step->above), "reuse",
        step->reuse < 0 ? NULL : name_at(wording, step->reuse));
}

static json_t *describe_levels(const struct wording *wording)
{
    json_t *levels = json_array();
    for (int level = 0; level < wording->search->visited; level++)
        json_array_append_new(levels,
                              describe_step(wording, "vertex", json_string(name_at(wording, level)),
                                            level, &wording->search->steps[level]));
    return levels;
}

/* The classes follow the visited levels in the order, one after the other. */
static json_t *describe_tail(const struct wording *wording)
{
    const struct match_tail *tail = &wording->search->tail;
    json_t *classes = json_array();
    for (int i = 0, first = wording->search->visited; i < 2 && tail->chosen[i]; i++) {
        int end = first + (int)tail->chosen[i];
        json_t *members = names_at(wording, mask_below(end) & ~mask_below(first));
        json_array_append_new(classes,
                              describe_step(wording, "counted", members, first, &tail->sets[i]));
        first = end;
    }
    return classes;
}

static json_t *pairs_of(const struct pattern *shape, bool are_arcs)
{
    json_t *pairs = json_array();
    for (int from = 0; from < shape->vertices; from++)
        for (uint64_t ends = shape->joined[from]; ends;) {
            int to = mask_take(&ends);
            bool leads_there = shape->arcs[from] >> to & 1,
                 leads_back = shape->arcs[to] >> from & 1;
            if (are_arcs ? leads_there : from < to && !leads_there && !leads_back)
                json_array_append_new(pairs, json_pack("[ii]", from, to));
        }
    return pairs;
}

json_t *explain_pattern(const struct named_pattern *pattern)
{
    json_t *names = json_array();
    for (int vertex = 0; vertex < pattern->shape.vertices; vertex++)
        json_array_append_new(names, json_string(pattern->names[vertex]));
    return json_pack("{so so so}", "vertices", names, "edges", pairs_of(&pattern->shape, false),
                     "arcs", pairs_of(&pattern->shape, true));
}

json_t *explain_plan(const struct match_plan *plan, const struct named_pattern *pattern,
                     const struct ids *ids)
{
    struct count one = count_of(1), symmetries = plan_embeddings(plan, &one);
    if (plan->formula)
        return json_pack("{ss ss so}", "formula", formula_name(plan->formula), "method",
                         formula_method(plan->formula), "symmetries",
                         reply_wide_count(&symmetries));
    struct wording wording = {&plan->search, pattern, ids};
    return json_pack("{so so so so}", "order", names_at(&wording, mask_below(plan->search.levels)),
                     "levels", describe_levels(&wording), "tail", describe_tail(&wording),
                     "symmetries", reply_wide_count(&symmetries));
}

/* Infinity leaves the member out. */
static json_t *milliseconds(double nanoseconds)
{
    return json_real(round(nanoseconds / 1e3) / 1e3);
}

static json_t *describe_core(const struct decomposition *decomposition,
                             const struct stage_of_plan *stage)
{
    static const char *const extents[] = {"graph", "vertex", "edge"};
    const struct node *node = decomposition_node(decomposition, stage->node);
    const struct segment *segments = decomposition->cores.segments + node->first;
    int programs = 0, levels = 0;
    for (uint32_t i = 0; i < node->count; i++) {
        const struct core_program *program =
            &decomposition_programs(decomposition)[segments[i].program];
        programs += segments[i].first_root == 0;
        levels = (int)larger(levels, levels_of(program));
    }
    return json_pack("{ss si si so*}", "at", extents[node->extent], "programs", programs,
                     "searched_levels", levels, "estimated_ms", milliseconds(stage->cost));
}

json_t *explain_decomposition(const struct match_plan *plan,
                              const struct decomposition *decomposition)
{
    struct count one = count_of(1), symmetries = plan_embeddings(plan, &one);
    json_t *cores = json_array();
    for (const struct stage_of_plan *stage = decomposition->stages + 1;
         stage < decomposition->stages + decomposition->stage_count; stage++)
        if (decomposition_node(decomposition, stage->node)->kind == NODE_CORE)
            json_array_append_new(cores, describe_core(decomposition, stage));
    return json_pack(
        "{ss si si so so* so* so}", "method", "a signed sum of homomorphism counts", "terms",
        (int)decomposition->term_count, "nodes", (int)decomposition->stage_count - 1, "cores",
        cores, "estimated_ms", milliseconds(decomposition->cost), "search_estimated_ms",
        milliseconds(decomposition->search_cost), "symmetries", reply_wide_count(&symmetries));
}
