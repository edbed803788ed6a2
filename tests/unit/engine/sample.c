#include "tests/unit/engine/sample.h"

#include "tests/unit/suite.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct sample sample_new(uint32_t vertices, const char *format, ...)
{
    struct sample sample = {.vertices = vertices};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(sample.name, sizeof sample.name, format, arguments);
    va_end(arguments);
    return sample;
}

void sample_add(struct sample *sample, uint32_t source, uint32_t target)
{
    if (sample->count == sample->capacity) {
        sample->capacity = 2 * sample->capacity + 16;
        sample->edges = realloc(sample->edges, sample->capacity * sizeof *sample->edges);
        if (!sample->edges)
            abort();
    }
    sample->edges[sample->count++] = (struct edge){source, target};
}

void sample_free(struct sample *sample)
{
    free(sample->edges);
    *sample = (struct sample){0};
}

struct sample sample_clique(uint32_t vertices)
{
    struct sample sample = sample_new(vertices, "clique of %u", vertices);
    for (uint32_t u = 0; u < vertices; u++)
        for (uint32_t v = u + 1; v < vertices; v++)
            sample_add(&sample, u, v);
    return sample;
}

struct sample sample_cocktail_party(uint32_t pairs)
{
    struct sample sample = sample_new(2 * pairs, "cocktail party of %u pairs", pairs);
    for (uint32_t u = 0; u < 2 * pairs; u++)
        for (uint32_t v = (u | 1) + 1; v < 2 * pairs; v++)
            sample_add(&sample, u, v);
    return sample;
}

struct sample sample_bipartite(uint32_t left, uint32_t right)
{
    struct sample sample = sample_new(left + right, "bipartite %u by %u", left, right);
    for (uint32_t u = 0; u < left; u++)
        for (uint32_t v = 0; v < right; v++)
            sample_add(&sample, u, left + v);
    return sample;
}

struct sample sample_star(uint32_t spokes, uint32_t hub)
{
    struct sample sample = sample_new(spokes + 1, "star of %u around %u", spokes, hub);
    for (uint32_t v = 0; v <= spokes; v++)
        if (v != hub)
            sample_add(&sample, hub, v);
    return sample;
}

struct sample sample_wheel(uint32_t spokes, uint32_t hub)
{
    struct sample sample = sample_new(spokes + 1, "wheel of %u around %u", spokes, hub);
    for (uint32_t i = 0; i < spokes; i++) {
        uint32_t next = (i + 1) % spokes;
        sample_add(&sample, hub, i + (i >= hub));
        sample_add(&sample, i + (i >= hub), next + (next >= hub));
    }
    return sample;
}

struct sample sample_book(uint32_t vertices, uint32_t spine)
{
    struct sample sample = sample_new(vertices, "book of %u with its spine at %u", vertices, spine);
    sample_add(&sample, spine, spine + 1);
    for (uint32_t v = 0; v < vertices; v++)
        if (v != spine && v != spine + 1) {
            sample_add(&sample, v, spine);
            sample_add(&sample, spine + 1, v);
        }
    return sample;
}

struct sample sample_ring(uint32_t vertices, uint32_t reach)
{
    struct sample sample = sample_new(vertices, "ring of %u with reach %u", vertices, reach);
    for (uint32_t v = 0; v < vertices; v++)
        for (uint32_t step = 1; step <= reach; step++)
            sample_add(&sample, v, (v + step) % vertices);
    return sample;
}

static uint64_t random_state(uint64_t seed)
{
    return (seed + 1) * UINT64_C(0x9e3779b97f4a7c15);
}

struct sample sample_uniform(uint32_t vertices, size_t draws, uint64_t seed)
{
    struct sample sample =
        sample_new(vertices, "uniform %u/%zu, seed %u", vertices, draws, (unsigned)seed);
    uint64_t state = random_state(seed);
    for (size_t i = 0; i < draws; i++) {
        uint32_t source = random_below(&state, vertices);
        sample_add(&sample, source, random_below(&state, vertices));
    }
    return sample;
}

static uint32_t favour_low(uint64_t *state, uint32_t bound)
{
    return random_below(state, 1 + random_below(state, 1 + random_below(state, bound)));
}

struct sample sample_skewed(uint32_t vertices, size_t draws, uint64_t seed)
{
    struct sample sample =
        sample_new(vertices, "skewed %u/%zu, seed %u", vertices, draws, (unsigned)seed);
    uint64_t state = random_state(seed);
    for (size_t i = 0; i < draws; i++) {
        uint32_t source = favour_low(&state, vertices);
        sample_add(&sample, source,
                   i % 2 ? favour_low(&state, vertices) : random_below(&state, vertices));
    }
    return shuffled(sample, seed);
}

struct sample sample_generated(const struct generator *generator)
{
    bool kron = generator->kind == GENERATOR_KRON;
    struct sample sample = sample_new(1U << generator->scale, "%s %d %d", kron ? "kron" : "rgg",
                                      generator->scale, generator->density);
    if (kron) {
        for (uint64_t i = 0; i < (uint64_t)generator->density << generator->scale; i++) {
            struct edge edge = kron_edge(i, generator->scale);
            sample_add(&sample, edge.source, edge.target);
        }
        return sample;
    }
    struct rgg_grid grid = rgg_grid_of(generator);
    for (uint32_t u = 0; u < sample.vertices; u++) {
        struct rgg_point point = rgg_point_of(u);
        for (uint32_t v = 0; v < u; v++)
            if (rgg_joined(grid, point, rgg_point_of(v)))
                sample_add(&sample, u, v);
    }
    return sample;
}

struct sample shuffled(struct sample sample, uint64_t seed)
{
    uint64_t state = random_state(~seed - 1000);
    uint32_t *number = calloc(sample.vertices + 1, sizeof *number);
    for (uint32_t v = 0; v < sample.vertices; v++) {
        uint32_t other = random_below(&state, v + 1);
        number[v] = number[other];
        number[other] = v;
    }
    for (struct edge *edge = sample.edges; sample.count && edge < sample.edges + sample.count;
         edge++)
        *edge = (struct edge){number[edge->source], number[edge->target]};
    free(number);
    return sample;
}

struct sample untidy(struct sample sample, bool directed, uint64_t seed)
{
    enum { LOOP, REPEAT, REVERSE, ODDS = 8 };
    uint64_t state = random_state(seed + 1000);
    struct sample result = sample_new(sample.vertices, "%s, untidy and %s", sample.name,
                                      directed ? "directed" : "undirected");
    result.directed = directed;
    for (size_t i = 0; i < sample.count; i++) {
        struct edge edge = sample.edges[i];
        if (random_below(&state, 2))
            edge = (struct edge){edge.target, edge.source};
        sample_add(&result, edge.source, edge.target);
        uint64_t extra = random_below(&state, ODDS);
        if (extra == LOOP)
            sample_add(&result, edge.source, edge.source);
        else if (extra == REPEAT)
            sample_add(&result, edge.source, edge.target);
        else if (extra == REVERSE)
            sample_add(&result, edge.target, edge.source);
    }
    for (size_t i = 1; i < result.count; i++) {
        size_t other = random_below(&state, i + 1);
        struct edge edge = result.edges[i];
        result.edges[i] = result.edges[other];
        result.edges[other] = edge;
    }
    sample_free(&sample);
    return result;
}

struct edge_list sample_list(const struct sample *sample, struct edge_block blocks[SAMPLE_BLOCKS])
{
    size_t count = sample->count;
    size_t cuts[SAMPLE_BLOCKS + 1] = {
        0, 0, count / 7, count / 2, count / 2, count - count / 50, count, count};
    for (int i = 0; i < SAMPLE_BLOCKS; i++) {
        size_t length = cuts[i + 1] - cuts[i];
        blocks[i] = (struct edge_block){length ? sample->edges + cuts[i] : NULL, length};
    }
    return (struct edge_list){blocks, SAMPLE_BLOCKS, count, sample->vertices, sample->directed};
}
