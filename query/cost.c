#include "query/cost.h"

#include "query/mask.h"

#include <math.h>

/* A search spends its time in a graph's dense parts, however sparse the rest is. */
static const double LEAST_DEGREE = 8;
/* Real graphs close far more triangles than their density suggests. */
static const double LEAST_CLOSURE = 0.1;
/* Following an edge leads to a hub more often than not: its list is this many times the mean. */
static const double SKEW = 4;

struct cost_model cost_model_of(const struct plan_request *request)
{
    const struct pattern *pattern = request->pattern;
    struct cost_model model = {.pattern = pattern, .vertices = fmax(request->vertices, 1)};
    double degree = 2 * (double)request->edges / model.vertices;
    model.degree = fmax(degree, LEAST_DEGREE);
    model.closure = fmin(fmax(degree / model.vertices, LEAST_CLOSURE), 1);
    for (int vertex = 0; vertex < pattern->vertices; vertex++) {
        uint32_t label = pattern->labels[vertex];
        bool known = request->labels && label < request->labels->count;
        model.label_fraction[vertex] = known ? request->labels->sizes[label] / model.vertices : 1;
    }
    return model;
}

/* Engines number vertices by falling degree. So a list is long unless its vertex was not reached
 * along an edge, or a neighbour below it caps its degree, or only the part below it is read. */
static bool has_short_list(const struct cost_model *model, const struct order_prefix *prefix,
                           int vertex, uint64_t above)
{
    uint64_t neighbours = model->pattern->joined[vertex] & prefix->placed;
    return !neighbours || model->pattern->pins[vertex] != NO_PIN ||
           neighbours & prefix->orbits[vertex] || mask_has(above, vertex);
}

/* A vertex that is the greatest of k stays so beside one more with probability k / (k + 1). */
static double probability_below(const struct order_prefix *prefix, uint64_t above)
{
    double probability = 1;
    while (above) {
        double members = mask_size(prefix->orbits[mask_take(&above)] & prefix->placed);
        probability *= members / (members + 1);
    }
    return probability;
}

struct step_cost cost_of_step(const struct cost_model *model, const struct order_prefix *prefix,
                              uint64_t vertices)
{
    const struct pattern *pattern = model->pattern;
    uint64_t neighbours = 0, above = 0;
    double probability = 1, listed = model->vertices;
    for (uint64_t rest = vertices; rest;) {
        int vertex = mask_take(&rest);
        if (pattern->pins[vertex] != NO_PIN)
            return (struct step_cost){1, 1};
        neighbours |= pattern->joined[vertex];
        above |= prefix->above[vertex];
        if (model->label_fraction[vertex] < probability)
            probability = model->label_fraction[vertex];
        if (pattern->lists[vertex].count)
            listed = fmin(listed, pattern->lists[vertex].count);
    }
    probability *= listed / model->vertices;
    uint64_t joined = neighbours & prefix->placed;
    double long_list = SKEW * model->degree, shortest = joined ? long_list : model->vertices;
    int lists = 0;
    for (uint64_t rest = joined; rest; lists++)
        if (has_short_list(model, prefix, mask_take(&rest), above))
            shortest = model->degree;

    /* Common neighbours gather round hubs, so their number follows the long lists. */
    double common = lists > 1 ? long_list : shortest;
    for (int i = 1; i < lists; i++)
        common *= model->closure;
    /* The more neighbours are still to come, the fewer vertices have the degree for them. */
    double usual_degree = joined ? long_list : model->degree;
    probability *= usual_degree / (usual_degree + mask_size(neighbours & ~joined));

    double cut = probability_below(prefix, above);
    int tests = pattern->induced ? mask_size(prefix->placed) : lists;
    double read = listed < model->vertices ? fmin(shortest, listed) : shortest;
    return (struct step_cost){.work = 1 + read * cut * (tests ? tests : 1),
                              .candidates =
                                  (common < shortest ? common : shortest) * cut * probability};
}
