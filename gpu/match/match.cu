/* Gets the forms that a plan needs, and hands it to the census or to the search. */
#include "gpu/match/match.cuh"

#include "gpu/match/census/census.cuh"
#include "gpu/match/search/search.cuh"

struct gpu_match {
    struct match_run base;
    bool is_census;
    struct census census;
    struct search search;
};

struct needed_forms {
    bool lists, hub_rows, labels;
    enum hub_span hub_span;
};

static struct needed_forms forms_for(const struct match_plan *plan)
{
    if (plan->formula)
        return {census_needs_lists(&plan->census), (plan->census.sums >> SUM_CLIQUES & 1) != 0,
                false, HUBS_ONLY};
    bool has_labels = false;
    for (int level = 0; level < plan->search.visited; level++)
        has_labels |= plan->search.steps[level].label != NO_LABEL;
    for (int set = 0; set < plan->search.tail.set_count; set++)
        has_labels |= plan->search.tail.sets[set].label != NO_LABEL;
    return {true, true, has_labels, ALL_VERTICES};
}

static enum form_kind hub_form(enum hub_span span)
{
    return span == ALL_VERTICES ? FORM_HUB_ROWS : FORM_HUB_MATRIX;
}

uint64_t gpu_match_bytes(struct engine *base, struct graph *graph, const struct match_query *query)
{
    struct gpu_engine *engine = (struct gpu_engine *)base;
    struct needed_forms needed = forms_for(query->plan);
    struct form_cost total = {0, query->plan->formula
                                     ? census_bytes(engine, graph, query)
                                     : search_bytes(&engine->tuning, graph, query)};
    add_unless_built(&total, graph, FORM_DAG_BY_DEGREE, dag_cost(graph));
    if (needed.lists)
        add_unless_built(&total, graph, FORM_RANKED_LISTS, lists_cost(graph));
    if (needed.hub_rows)
        add_unless_built(&total, graph, hub_form(needed.hub_span),
                         hub_rows_cost(&engine->tuning, graph));
    if (needed.labels)
        add_unless_built(&total, graph, FORM_RANKED_LABELS, labels_cost(graph, query->labels));
    return total.kept + total.scratch;
}

/* Forms that the plan does not need are left zeroed. */
static const struct dag *get_forms(struct gpu_lane *lane, struct graph *base,
                                   const struct match_query *query, struct search_graph *forms)
{
    const struct gpu_graph *graph = (const struct gpu_graph *)base;
    struct needed_forms needed = forms_for(query->plan);
    const struct dag *dag =
        gpu_form_get<struct dag>(lane, base, FORM_DAG_BY_DEGREE, [&](struct arrays *kept) {
            return dag_build(lane, graph, ORIENT_DEGREE, kept);
        });
    auto copy = [&](auto *to, enum form_kind kind, auto build) {
        if (auto *view = gpu_form_get<decltype(build(nullptr))>(lane, base, kind, build))
            *to = *view;
    };
    if (needed.lists)
        copy(&forms->lists, FORM_RANKED_LISTS,
             [&](struct arrays *kept) { return lists_build(lane, graph, dag, kept); });
    if (needed.hub_rows)
        copy(&forms->hubs, hub_form(needed.hub_span),
             [&](struct arrays *kept) { return hub_rows_build(lane, dag, needed.hub_span, kept); });
    if (needed.labels)
        copy(&forms->labels, FORM_RANKED_LABELS,
             [&](struct arrays *kept) { return labels_build(lane, dag, query->labels, kept); });
    return dag;
}

struct match_run *gpu_match_prepare(struct lane *base, struct graph *graph,
                                    const struct match_query *query, struct error *err)
{
    struct gpu_match *match = (struct gpu_match *)calloc(1, sizeof *match);
    if (!match) {
        error_no_host_memory(err);
        return NULL;
    }
    struct gpu_lane *lane = lane_begin(base, err);
    struct search_graph forms = {};
    const struct dag *dag = get_forms(lane, graph, query, &forms);
    match->is_census = query->plan->formula;
    if (!lane->failed && match->is_census)
        census_begin(lane, &match->census, graph, query, dag, &forms.lists, &forms.hubs);
    else if (!lane->failed)
        search_begin(lane, &match->search, graph, query, &forms);
    if (lane_end(lane))
        return &match->base;
    gpu_match_free(base, &match->base);
    return NULL;
}

bool gpu_match_run(struct lane *base, struct match_run *run, struct match_rows *rows,
                   struct error *err)
{
    struct gpu_match *match = (struct gpu_match *)run;
    struct gpu_lane *lane = lane_begin(base, err);
    if (!lane->failed && match->is_census)
        census_step(lane, &match->census, run);
    else if (!lane->failed)
        search_step(lane, &match->search, run, rows);
    return lane_end(lane);
}

void gpu_match_free(struct lane *base, struct match_run *run)
{
    struct gpu_match *match = (struct gpu_match *)run;
    struct error ignored;
    struct gpu_lane *lane = lane_begin(base, &ignored);
    census_free(lane, &match->census);
    arrays_free(lane, &match->search.arrays);
    lane_end(lane);
    free(match);
}
