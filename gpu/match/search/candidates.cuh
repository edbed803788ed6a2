/* The vertices that can extend one partial match. They are drawn from a source, the shortest
 * sorted list that is known to hold them all, and put through a filter of whatever conditions the
 * source does not already meet. */
#pragma once

#include "gpu/match/search/trie.cuh"
#include "gpu/stretches.cuh"

/* A step of the plan, and the state of the level whose candidates it may reuse. */
struct condition {
    struct match_step step;
    uint64_t reused_joined;
    uint32_t reused_count;
    bool first_run_cut, last_run_cut; /* Some of those siblings may be in another chunk. */
};

static inline struct condition without_reuse(struct match_step step)
{
    step.reuse = -1;
    return {step};
}

/* Which list a source is. A smaller value is the level whose vertex's neighbours it is. */
enum {
    FROM_ALL = MAX_PATTERN_VERTICES,
    FROM_LABEL,
    FROM_PIN,
    FROM_LIST,
    FROM_SIBLINGS,
    FROM_BITS = 8
};

/* `origin` has one of the above in its low bits and, for siblings, their first node in the rest. */
struct source_choice {
    uint32_t origin, length;
};

struct source {
    const uint32_t *ids; /* NULL for 0, 1, 2, ... */
    uint32_t stride;
};

static inline __device__ uint32_t origin_kind(uint32_t origin)
{
    return origin & ((1U << FROM_BITS) - 1);
}

static inline __device__ uint32_t source_at(struct source source, uint32_t i)
{
    return source.ids ? source.ids[i * source.stride] : i;
}

static inline __device__ uint32_t source_count_below(struct source source, uint32_t length,
                                                     uint32_t bound)
{
    uint32_t low = 0;
    while (length) {
        uint32_t half = length / 2;
        bool below = source_at(source, low + half) < bound;
        low += below ? half + 1 : 0;
        length = below ? length - half - 1 : half;
    }
    return low;
}

static inline __device__ struct span label_members(const struct ordered_labels &labels,
                                                   uint32_t label)
{
    return {labels.members + labels.starts[label],
            (uint32_t)(labels.starts[label + 1] - labels.starts[label])};
}

static inline __device__ struct span pin_list_of(const struct search_graph &graph,
                                                 const struct match_step &step)
{
    return {graph.listed + step.list.first, step.list.count};
}

/* Those of the vertex's neighbours that the step draws on. */
static inline __device__ struct span list_for(const struct search_graph &graph,
                                              const struct match_step &step, uint32_t vertex)
{
    if (!step.role_lists)
        return neighbours_of(graph.adjacency, vertex);
    return neighbours_of(graph.role_lists,
                         (step.role_lists - 1) * graph.adjacency.vertices + vertex);
}

/* How many nodes beyond `index`, in `direction`, have the same parent; at most `room`. */
static inline __device__ uint32_t run_extent(const uint64_t *nodes, uint32_t index, int direction,
                                             uint32_t room)
{
    uint32_t parent = node_parent(nodes[index]), extent = 0, reach = 1;
    auto is_sibling = [&](uint32_t distance) {
        return distance <= room && node_parent(nodes[index + distance * direction]) == parent;
    };
    for (; is_sibling(extent + reach); reach *= 2)
        extent += reach;
    while (reach /= 2)
        extent += is_sibling(extent + reach) ? reach : 0;
    return extent;
}

/* False unless this chunk is sure to hold every sibling below `bound`. */
static inline __device__ bool find_siblings(const struct frontier &frontier,
                                            const struct condition &condition, uint32_t match,
                                            uint32_t bound, struct source_choice *choice)
{
    const uint64_t *nodes = level_nodes(frontier, condition.step.reuse);
    uint32_t own = ancestor_at(frontier, match, condition.step.reuse);
    uint32_t first = own - run_extent(nodes, own, -1, own), end = own;
    if (first == 0 && condition.first_run_cut)
        return false;
    if ((uint32_t)nodes[own] < bound) {
        end += 1 + run_extent(nodes, own, 1, condition.reused_count - 1 - own);
        if (end == condition.reused_count && condition.last_run_cut)
            return false;
    }
    uint32_t parent = node_parent(nodes[own]);
    *choice = {first << FROM_BITS | FROM_SIBLINGS,
               count_below(nodes + first, end - first, node_of(parent, bound))};
    return true;
}

static __forceinline__ __device__ struct source_choice
choose_source(const struct search_graph &graph, const struct frontier &frontier,
              const struct condition &condition, uint32_t match, const uint32_t *path)
{
    const struct match_step &step = condition.step;
    uint32_t bound = graph.adjacency.vertices;
    for (uint64_t levels = step.below; levels;)
        bound = smaller(bound, path[mask_take(&levels)]);
    if (step.pin != NO_PIN)
        return {FROM_PIN, map_vertex(graph.number_of, step.pin) < bound};

    struct source_choice best = {FROM_ALL, bound};
    uint64_t levels = step.joined;
    if (step.reuse >= 0 && find_siblings(frontier, condition, match, bound, &best))
        levels &= ~condition.reused_joined;
    while (levels) {
        int level = mask_take(&levels);
        struct span list = list_for(graph, step, path[level]);
        uint32_t length = step.below ? span_below(list, bound).length : list.length;
        if (length < best.length || best.origin == FROM_ALL)
            best = {(uint32_t)level, length};
    }
    if (step.label != NO_LABEL && graph.labels.members) {
        struct span members = label_members(graph.labels, step.label);
        if (members.length < best.length || best.origin == FROM_ALL)
            best = {FROM_LABEL, span_below(members, bound).length};
    }
    if (step.list.count && (step.list.count < best.length || best.origin == FROM_ALL))
        best = {FROM_LIST, span_below(pin_list_of(graph, step), bound).length};
    best.length = best.length < step.min_candidates ? 0 : best.length;
    return best;
}

static inline __device__ struct source source_of(const struct search_graph &graph,
                                                 const struct frontier &frontier,
                                                 const struct match_step &step, uint32_t origin,
                                                 const uint32_t *path)
{
    if (origin < FROM_ALL)
        return {list_for(graph, step, path[origin]).ids, 1};
    if (origin == FROM_ALL)
        return {NULL, 1};
    if (origin == FROM_LABEL)
        return {label_members(graph.labels, step.label).ids, 1};
    if (origin == FROM_LIST)
        return {pin_list_of(graph, step).ids, 1};
    if (origin == FROM_PIN)
        return {graph.number_of ? graph.number_of + step.pin : &step.pin, 1};
    /* A node's vertex is its lower half. */
    return {(const uint32_t *)(level_nodes(frontier, step.reuse) + (origin >> FROM_BITS)), 2};
}

/* One vertex's neighbours, in the index that is quickest to ask. */
struct probe {
    struct span list;
    const uint32_t *bits; /* NULL unless the vertex is a hub. */
};

static inline __device__ struct probe probe_of(const struct search_graph &graph, uint32_t vertex)
{
    if (vertex < graph.hubs.count)
        return {{NULL, 0}, graph.hubs.words + (uint64_t)vertex * graph.hubs.row_words};
    return {neighbours_of(graph.adjacency, vertex), NULL};
}

static inline __device__ bool probe_has(const struct probe &probe, uint32_t vertex)
{
    return probe.bits ? probe.bits[vertex / 32] >> vertex % 32 & 1
                      : span_find(probe.list, vertex) != NOT_FOUND;
}

/* The first neighbour's test is kept in registers. For most steps of most patterns that is all
 * there is. */
struct filter {
    struct probe first;
    bool has_first, has_rest, checks_roles, checks_label, checks_list;
    uint64_t other_joined;
};

static inline __device__ uint64_t levels_with_arcs(const struct match_step &step)
{
    return step.arc_from | step.arc_to | step.no_arc_from | step.no_arc_to;
}

static inline __device__ struct filter filter_of(const struct search_graph &graph,
                                                 const struct condition &condition, uint32_t origin,
                                                 const uint32_t *path)
{
    const struct match_step &step = condition.step;
    uint64_t met = origin < FROM_ALL                      ? UINT64_C(1) << origin
                   : origin_kind(origin) == FROM_SIBLINGS ? condition.reused_joined
                                                          : 0;
    struct filter filter = {};
    filter.other_joined = step.joined & ~met & ~levels_with_arcs(step);
    filter.checks_roles = step.roles && !(step.role_lists && origin < FROM_ALL);
    filter.checks_label = step.label != NO_LABEL && origin != FROM_LABEL && !step.roles;
    filter.checks_list = step.list.count && origin != FROM_LIST && !step.roles;
    if ((filter.has_first = filter.other_joined))
        filter.first = probe_of(graph, path[mask_take(&filter.other_joined)]);
    filter.has_rest = filter.other_joined || filter.checks_label || filter.checks_list ||
                      step.apart || levels_with_arcs(step) || step.min_degree;
    return filter;
}

static inline __device__ uint32_t arcs_between(const struct search_graph &graph, uint32_t from,
                                               uint32_t to)
{
    if (!graph.directions)
        return has_arc(graph.arcs, from, to) * ARC_OUT | has_arc(graph.arcs, to, from) * ARC_IN;
    uint32_t position = span_find(neighbours_of(graph.adjacency.base, from), to);
    return position == NOT_FOUND ? 0
                                 : graph.directions[graph.adjacency.base.offsets[from] + position];
}

static inline __device__ bool has_right_arcs(const struct search_graph &graph,
                                             const struct match_step &step, int level,
                                             uint32_t from, uint32_t vertex)
{
    uint32_t found = arcs_between(graph, from, vertex);
    uint32_t wanted = (step.arc_from >> level & 1) * ARC_OUT | (step.arc_to >> level & 1) * ARC_IN;
    uint32_t barred =
        (step.no_arc_from >> level & 1) * ARC_OUT | (step.no_arc_to >> level & 1) * ARC_IN;
    return found && (found & (wanted | barred)) == wanted;
}

/* Everything but the roles, the first neighbour and `distinct`. */
static inline __device__ bool passes_rest(const struct search_graph &graph,
                                          const struct match_step &step,
                                          const struct filter &filter, const uint32_t *path,
                                          uint32_t vertex)
{
    if ((filter.checks_label && graph.labels.of_vertex[vertex] != step.label) ||
        (filter.checks_list && span_find(pin_list_of(graph, step), vertex) == NOT_FOUND) ||
        (step.min_degree && neighbours_of(graph.adjacency, vertex).length < step.min_degree))
        return false;
    for (uint64_t levels = filter.other_joined | step.apart; levels;) {
        int level = mask_take(&levels);
        if (probe_has(probe_of(graph, path[level]), vertex) == (step.apart >> level & 1))
            return false;
    }
    for (uint64_t levels = levels_with_arcs(step); levels;) {
        int level = mask_take(&levels);
        if (!has_right_arcs(graph, step, level, path[level], vertex))
            return false;
    }
    return true;
}

static inline __device__ bool has_roles(const struct search_graph &graph,
                                        const struct match_step &step, uint32_t vertex)
{
    return mask_within(step.roles, graph.roles[vertex]);
}

/* Everything but the roles and `distinct`. */
static inline __device__ bool passes_with_roles(const struct search_graph &graph,
                                                const struct match_step &step,
                                                const struct filter &filter, const uint32_t *path,
                                                uint32_t vertex)
{
    return (!filter.has_first || probe_has(filter.first, vertex)) &&
           (!filter.has_rest || passes_rest(graph, step, filter, path, vertex));
}

/* Everything but `distinct`. */
static inline __device__ bool passes(const struct search_graph &graph,
                                     const struct match_step &step, const struct filter &filter,
                                     const uint32_t *path, uint32_t vertex)
{
    return (!filter.checks_roles || has_roles(graph, step, vertex)) &&
           passes_with_roles(graph, step, filter, path, vertex);
}

static inline __device__ bool is_distinct(uint64_t levels, const uint32_t *path, uint32_t vertex)
{
    while (levels)
        if (path[mask_take(&levels)] == vertex)
            return false;
    return true;
}

/* What a visit asks beyond passes(). */
static inline __device__ bool may_follow(const struct match_step &step, const uint32_t *path,
                                         uint32_t vertex)
{
    for (uint64_t levels = step.above; levels;)
        if (path[mask_take(&levels)] > vertex)
            return false;
    return is_distinct(step.distinct, path, vertex);
}

/* The sources of a whole frontier, laid end to end; see gpu/stretches.cuh. */
struct sources {
    uint64_t *starts; /* [count + 1]: first the lengths, and then their running sum. */
    uint32_t *origins;
    uint32_t count;
};

/* `starts` and `origins` have those of every level. */
static inline __host__ __device__ struct sources sources_of(const struct frontier &frontier,
                                                            uint64_t *starts, uint32_t *origins)
{
    uint64_t depth = (uint64_t)frontier.depth;
    return {starts + depth * (frontier.capacity + 1), origins + depth * frontier.capacity,
            frontier.count};
}
