#include "tests/unit/engine/shapes.h"

#include "tests/unit/engine/match_oracle.h"
#include "tests/unit/suite.h"

#include <stdio.h>

struct pattern shape_empty(int vertices)
{
    struct pattern pattern = {.vertices = vertices};
    for (int v = 0; v < MAX_PATTERN_VERTICES; v++) {
        pattern.labels[v] = NO_LABEL;
        pattern.pins[v] = NO_PIN;
    }
    return pattern;
}

void shape_join(struct pattern *pattern, int u, int v)
{
    pattern->joined[u] |= UINT64_C(1) << v;
    pattern->joined[v] |= UINT64_C(1) << u;
}

void shape_add_arc(struct pattern *pattern, int from, int to)
{
    shape_join(pattern, from, to);
    pattern->arcs[from] |= UINT64_C(1) << to;
}

struct pattern shape_path(int vertices)
{
    struct pattern pattern = shape_empty(vertices);
    for (int v = 1; v < vertices; v++)
        shape_join(&pattern, v - 1, v);
    return pattern;
}

struct pattern shape_cycle(int vertices)
{
    struct pattern pattern = shape_path(vertices);
    shape_join(&pattern, 0, vertices - 1);
    return pattern;
}

/* The first `hubs` vertices are joined to all others. */
static struct pattern with_hubs(int vertices, int hubs)
{
    struct pattern pattern = shape_empty(vertices);
    for (int hub = 0; hub < hubs; hub++)
        for (int v = hub + 1; v < vertices; v++)
            shape_join(&pattern, hub, v);
    return pattern;
}

struct pattern shape_clique(int vertices)
{
    return with_hubs(vertices, vertices);
}

struct pattern shape_star(int vertices)
{
    return with_hubs(vertices, 1);
}

struct pattern shape_book(int vertices)
{
    return with_hubs(vertices, 2);
}

struct pattern shape_house(void)
{
    struct pattern pattern = shape_cycle(5);
    shape_join(&pattern, 0, 2);
    return pattern;
}

struct pattern shape_induced(struct pattern pattern)
{
    pattern.induced = true;
    return pattern;
}

struct pattern shape_pinned(struct pattern pattern, int vertex, uint32_t pin)
{
    pattern.pins[vertex] = pin;
    return pattern;
}

/* A connected graph has a vertex whose loss leaves it connected, so each is a smaller one plus a
 * vertex. */
void small_shapes(struct pattern shapes[SMALL_SHAPES])
{
    int count = 0;
    shapes[count++] = shape_empty(1);
    for (int parent = 0; shapes[parent].vertices < SMALL_SHAPE_VERTICES; parent++) {
        int added = shapes[parent].vertices;
        for (uint32_t neighbours = 1; neighbours < 1U << added; neighbours++) {
            struct pattern grown = shapes[parent];
            grown.vertices++;
            for (int v = 0; v < added; v++)
                if (neighbours >> v & 1)
                    shape_join(&grown, v, added);
            bool known = false;
            for (int i = 0; i < count && !known; i++)
                known = brute_isomorphisms(&grown, &shapes[i]) > 0;
            if (known)
                continue;
            ck_assert_int_lt(count, SMALL_SHAPES);
            shapes[count++] = grown;
        }
    }
    ck_assert_int_eq(count, SMALL_SHAPES);
}

struct shape_text shape_text(const struct pattern *pattern)
{
    struct shape_text result = {0};
    FILE *text = fmemopen(result.text, sizeof result.text - 1, "w");
    fprintf(text, "%s%d vertices", pattern->induced ? "induced, " : "", pattern->vertices);
    for (int u = 0; u < pattern->vertices; u++) {
        if (pattern->labels[u] != NO_LABEL)
            fprintf(text, " %d:%u", u, pattern->labels[u]);
        if (pattern->pins[u] != NO_PIN)
            fprintf(text, " %d=%u", u, pattern->pins[u]);
        for (int v = 0; v < pattern->vertices; v++)
            if (pattern->arcs[u] >> v & 1)
                fprintf(text, " %d->%d", u, v);
            else if (u < v && (pattern->joined[u] >> v & 1) && !(pattern->arcs[v] >> u & 1))
                fprintf(text, " %d-%d", u, v);
    }
    fclose(text);
    return result;
}
