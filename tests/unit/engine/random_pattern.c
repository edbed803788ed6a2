#include "tests/unit/engine/random_pattern.h"

/* Distinct vertices, most of them joined to an earlier one. */
static void pick_vertices(const struct dense *graph, uint32_t *picked, int count, uint64_t *state)
{
    enum { ODDS_OF_A_JUMP = 24 };
    for (int i = 0; i < count;) {
        picked[i] = random_below(state, graph->vertices);
        bool repeated = false, joined = false;
        for (int j = 0; j < i; j++) {
            repeated |= picked[j] == picked[i];
            joined |= dense_joined(graph, picked[j], picked[i]);
        }
        i += !repeated && (joined || !random_below(state, ODDS_OF_A_JUMP));
    }
}

struct pattern random_pattern(const struct subject *subject, int vertices, int features,
                              uint64_t *state)
{
    uint32_t picked[MOST_RANDOM_VERTICES];
    pick_vertices(&subject->dense, picked, vertices, state);
    struct pattern pattern = shape_empty(vertices);
    pattern.induced = features & INDUCED;
    uint64_t kept_in_four = 2 + random_below(state, 3);
    for (int u = 0; u < vertices; u++) {
        if ((features & LABELS) && random_below(state, 3))
            pattern.labels[u] = subject->labels.of_vertex[picked[u]];
        if ((features & PINS) && !random_below(state, 3))
            pattern.pins[u] = picked[u];
        for (int v = 0; v < u; v++) {
            if (!dense_joined(&subject->dense, picked[u], picked[v]) ||
                (!pattern.induced && random_below(state, 4) >= kept_in_four))
                continue;
            shape_join(&pattern, u, v);
            if (!(features & ARCS) || !random_below(state, 4))
                continue;
            bool forward = dense_arc(&subject->dense, picked[u], picked[v]);
            if (forward)
                shape_add_arc(&pattern, u, v);
            if (dense_arc(&subject->dense, picked[v], picked[u]) &&
                (!forward || pattern.induced || random_below(state, 2)))
                shape_add_arc(&pattern, v, u);
        }
    }
    return pattern;
}

struct pattern random_sparse_pattern(const struct subject *subject, int vertices, int features,
                                     uint64_t *state)
{
    enum { ODDS_OF_A_FURTHER_EDGE = 5, ODDS_OF_NO_LABEL = 20, ODDS_OF_A_PIN = 8, TRIES = 1000 };
    const struct dense *graph = &subject->dense;
    uint32_t picked[MAX_PATTERN_VERTICES] = {random_below(state, graph->vertices)};
    struct pattern pattern = shape_empty(vertices);
    pattern.induced = features & INDUCED;
    for (int u = 1, tries = 0; u < vertices; tries++) {
        if (tries == TRIES)
            return random_sparse_pattern(subject, vertices, features, state);
        int parent = (int)random_below(state, 1 + random_below(state, u));
        picked[u] = random_below(state, graph->vertices);
        bool fits = dense_joined(graph, picked[parent], picked[u]);
        for (int v = 0; v < u; v++)
            fits &= picked[v] != picked[u];
        for (int v = 0; fits && v < u; v++) {
            if (!dense_joined(graph, picked[u], picked[v]) ||
                (v != parent && !pattern.induced && random_below(state, ODDS_OF_A_FURTHER_EDGE)))
                continue;
            shape_join(&pattern, u, v);
            bool has_arcs = (features & ARCS) && random_below(state, 4);
            if (has_arcs && dense_arc(graph, picked[u], picked[v]))
                shape_add_arc(&pattern, u, v);
            if (has_arcs && dense_arc(graph, picked[v], picked[u]))
                shape_add_arc(&pattern, v, u);
        }
        u += fits;
    }
    for (int u = 0; u < vertices; u++) {
        if ((features & LABELS) && random_below(state, ODDS_OF_NO_LABEL))
            pattern.labels[u] = subject->labels.of_vertex[picked[u]];
        if ((features & PINS) && !random_below(state, ODDS_OF_A_PIN))
            pattern.pins[u] = picked[u];
    }
    return pattern;
}
