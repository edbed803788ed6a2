#include "query/plan.h"

#include "query/formula.h"
#include "query/mask.h"
#include "query/steps.h"

#include <string.h>

bool plan_match(struct match_plan *plan, const struct plan_request *request,
                const struct control *control, struct error *err)
{
    const struct pattern *pattern = request->pattern;
    struct match_order order; /* A formula needs it too, for the number of symmetries. */
    match_order_choose(&order, request, control);
    if (!control_check(control, err))
        return false;

    *plan = (struct match_plan){.vertices = pattern->vertices, .listing = request->listing};
    memset(plan->orbit_sizes, 1, sizeof plan->orbit_sizes);
    for (int level = 0; level < pattern->vertices; level++)
        plan->orbit_sizes[level] = (uint8_t)mask_size(order.orbits[order.vertex_at[level]]);
    match_steps_write(&plan->search, pattern, &order);
    if (!request->listing && !request->search_only)
        plan->formula = formula_find(pattern, &plan->summation);
    if (clique_roles_are_rare(&plan->summation.roles, request->vertices, request->labels))
        plan->formula = NULL;
    return true;
}

struct count plan_embeddings(const struct match_plan *plan, const struct count *subgraphs)
{
    struct count embeddings = *subgraphs;
    for (int level = 0; level < plan->vertices; level++)
        count_multiply(&embeddings, plan->orbit_sizes[level]);
    return embeddings;
}
