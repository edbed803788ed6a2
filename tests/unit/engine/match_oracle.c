#include "tests/unit/engine/match_oracle.h"

#include <stdlib.h>

struct mapping {
    const struct pattern *pattern;
    uint32_t targets;
    /* Whether vertex v may go to map[v], given where the earlier ones went. */
    bool (*fits)(const struct mapping *mapping, const uint32_t *map, int v);

    const struct dense *graph;
    const uint32_t *labels;
    const struct pattern *image; /* For isomorphisms, in place of a graph. */
};

static bool has(uint64_t mask, uint32_t vertex)
{
    return mask >> vertex & 1;
}

static bool pair_fits(const struct pattern *pattern, int u, int v, bool forward, bool backward)
{
    bool wants_forward = has(pattern->arcs[u], v), wants_backward = has(pattern->arcs[v], u);
    if (!has(pattern->joined[u], v))
        return !pattern->induced || !(forward || backward);
    if (!wants_forward && !wants_backward)
        return forward || backward;
    if (pattern->induced)
        return forward == wants_forward && backward == wants_backward;
    return (forward || !wants_forward) && (backward || !wants_backward);
}

static bool fits_graph(const struct mapping *mapping, const uint32_t *map, int v)
{
    const struct pattern *pattern = mapping->pattern;
    if (pattern->pins[v] != NO_PIN && pattern->pins[v] != map[v])
        return false;
    if (pattern->labels[v] != NO_LABEL && pattern->labels[v] != mapping->labels[map[v]])
        return false;
    for (int u = v - 1; u >= 0; u--)
        if (map[u] == map[v] || !pair_fits(pattern, u, v, dense_arc(mapping->graph, map[u], map[v]),
                                           dense_arc(mapping->graph, map[v], map[u])))
            return false;
    return true;
}

static bool fits_image(const struct mapping *mapping, const uint32_t *map, int v)
{
    const struct pattern *from = mapping->pattern, *to = mapping->image;
    if (from->pins[v] != to->pins[map[v]] || from->labels[v] != to->labels[map[v]])
        return false;
    for (int u = v - 1; u >= 0; u--)
        if (map[u] == map[v] || has(from->joined[u], v) != has(to->joined[map[u]], map[v]) ||
            has(from->arcs[u], v) != has(to->arcs[map[u]], map[v]) ||
            has(from->arcs[v], u) != has(to->arcs[map[v]], map[u]))
            return false;
    return true;
}

static uint64_t count_maps(const struct mapping *mapping, uint32_t *map, int v)
{
    if (v == mapping->pattern->vertices)
        return 1;
    uint64_t maps = 0;
    for (map[v] = 0; map[v] < mapping->targets; map[v]++)
        if (mapping->fits(mapping, map, v))
            maps += count_maps(mapping, map, v + 1);
    return maps;
}

bool is_embedding(const struct pattern *pattern, const struct dense *graph, const uint32_t *labels,
                  const uint32_t *map)
{
    struct mapping mapping = {pattern, .graph = graph, .labels = labels};
    for (int v = 0; v < pattern->vertices; v++)
        if (map[v] >= graph->vertices || !fits_graph(&mapping, map, v))
            return false;
    return true;
}

uint64_t brute_isomorphisms(const struct pattern *from, const struct pattern *to)
{
    uint32_t map[MAX_PATTERN_VERTICES];
    struct mapping mapping = {from, to->vertices, fits_image, .image = to};
    return from->vertices == to->vertices ? count_maps(&mapping, map, 0) : 0;
}

uint64_t brute_subgraphs(const struct pattern *pattern, const struct dense *graph,
                         const uint32_t *labels)
{
    uint32_t map[MAX_PATTERN_VERTICES];
    struct mapping mapping = {pattern, graph->vertices, fits_graph, graph, .labels = labels};
    uint64_t embeddings = count_maps(&mapping, map, 0);
    uint64_t symmetries = brute_isomorphisms(pattern, pattern);
    if (symmetries == 0 || embeddings % symmetries)
        abort();
    return embeddings / symmetries;
}

static uint64_t hash_of(uint64_t kind, uint32_t first, uint32_t second)
{
    uint64_t bits = ((uint64_t)first << 32 | second) + kind * UINT64_C(0x9e3779b97f4a7c15);
    for (int round = 0; round < 3; round++)
        bits = (bits ^ bits >> 31) * UINT64_C(0xbf58476d1ce4e5b9);
    return bits;
}

uint64_t subgraph_hash(const struct pattern *pattern, const uint32_t *map)
{
    enum { LABEL = 1, PIN, EDGE, ARC };
    uint64_t hash = 0;
    for (int u = 0; u < pattern->vertices; u++) {
        hash += hash_of(LABEL, map[u], pattern->labels[u]) + hash_of(PIN, map[u], pattern->pins[u]);
        for (int v = 0; v < pattern->vertices; v++)
            if (has(pattern->joined[u], v))
                hash += hash_of(has(pattern->arcs[u], v) ? ARC : EDGE, map[u], map[v]);
    }
    return hash;
}
