#include "cpu/triangles/counter.h"

#define NO_FOCUS UINT32_MAX

/* Lengths of a counter's private arrays, which lie end to end. Each is whole cache lines. */
struct layout {
    uint64_t marks, members_before, tallies, matches, all;
};

static struct layout layout_of(const struct csr *csr, struct triangle_query query)
{
    struct layout layout = {0};
    if (query.strategy == STRATEGY_BITMAP)
        layout.marks = (uint64_t)blocks_through(csr->vertices) * BLOCK_WORDS;
    if (query.per != PER_GRAPH) {
        layout.members_before = layout.marks;
        layout.tallies = round_up(csr->longest + 1, CACHE_LINE / sizeof(uint32_t));
        layout.matches = layout.tallies + MATCHES_SLACK;
    }
    layout.all = layout.marks + layout.members_before + layout.tallies + 2 * layout.matches;
    return layout;
}

uint64_t counters_bytes(const struct csr *csr, struct triangle_query query, uint32_t count)
{
    uint64_t totals = query.per == PER_VERTEX ? array_bytes(csr->vertices, sizeof(uint64_t))
                      : query.per == PER_EDGE ? array_bytes(csr->arcs, sizeof(uint32_t))
                                              : 0;
    return totals + array_bytes(count, sizeof(struct counter)) +
           array_bytes(count * layout_of(csr, query).all, sizeof(uint32_t));
}

static uint32_t *carve(uint32_t **space, uint64_t length)
{
    *space += length;
    return length ? *space - length : NULL;
}

bool counters_add(struct call *call, struct arrays *arrays, const struct csr *csr,
                  struct triangle_query query, uint32_t count, struct counters *counters)
{
    struct layout layout = layout_of(csr, query);
    struct totals totals = {0};
    if (query.per == PER_VERTEX)
        totals.per_vertex = arrays_add_zeroed(call, arrays, csr->vertices, sizeof(uint64_t));
    if (query.per == PER_EDGE)
        totals.per_edge = arrays_add_zeroed(call, arrays, csr->arcs, sizeof(uint32_t));
    struct counter *each = arrays_add(call, arrays, count, sizeof *each);
    uint32_t *space = arrays_add_zeroed(call, arrays, count * layout.all, sizeof *space);
    if (call->failed)
        return false;

    for (struct counter *counter = each; counter < each + count; counter++) {
        *counter = (struct counter){
            .csr = csr, .sets = call->engine->sets, .focus = NO_FOCUS, .totals = totals};
        counter->marks.words = carve(&space, layout.marks);
        counter->marks.members_before = carve(&space, layout.members_before);
        counter->tallies = carve(&space, layout.tallies);
        counter->matches.in_a = carve(&space, layout.matches);
        counter->matches.in_b = carve(&space, layout.matches);
    }
    *counters = (struct counters){each, count, totals};
    return true;
}

uint64_t counters_found(const struct counters *counters)
{
    uint64_t found = 0;
    for (uint32_t i = 0; i < counters->count; i++)
        found += counters->each[i].found;
    return found;
}

void counters_finish(const struct counters *counters)
{
    for (uint32_t i = 0; i < counters->count; i++)
        counter_focus(&counters->each[i], NO_FOCUS);
}

static void publish_tallies(struct counter *counter)
{
    struct totals totals = counter->totals;
    struct span list = list_of(counter->csr, counter->focus);
    uint64_t first_edge = counter->csr->offsets[counter->focus],
             found = counter->found - counter->found_before_focus;
    for (uint32_t i = 0; i < list.length; i++) {
        uint32_t tally = counter->tallies[i];
        if (tally == 0)
            continue;
        if (totals.per_edge)
            __atomic_fetch_add(&totals.per_edge[first_edge + i], tally, __ATOMIC_RELAXED);
        else
            __atomic_fetch_add(&totals.per_vertex[list.ids[i]], tally, __ATOMIC_RELAXED);
        counter->tallies[i] = 0;
    }
    if (totals.per_vertex && found)
        __atomic_fetch_add(&totals.per_vertex[counter->focus], found, __ATOMIC_RELAXED);
}

void counter_move_focus(struct counter *counter, uint32_t source)
{
    if (counter->focus != NO_FOCUS && counter->tallies)
        publish_tallies(counter);
    if (counter->focus != NO_FOCUS && counter->marks.words)
        bitset_empty(counter->marks, list_of(counter->csr, counter->focus));
    if (source != NO_FOCUS && counter->marks.words)
        bitset_fill(counter->marks, list_of(counter->csr, source));
    counter->focus = source;
    counter->found_before_focus = counter->found;
}

void counter_credit(struct counter *counter, const struct dag_edge *edge, uint32_t triangles)
{
    if (triangles == 0)
        return;
    counter_focus(counter, edge->source);
    counter->found += triangles;
    counter->tallies[edge->before.length] += triangles;
    for (uint32_t k = 0; k < triangles; k++)
        counter->tallies[counter->matches.in_a[k]]++;
    if (!counter->totals.per_edge)
        return;
    uint32_t *of_target = counter->totals.per_edge + counter->csr->offsets[edge->target];
    for (uint32_t k = 0; k < triangles; k++)
        __atomic_fetch_add(&of_target[counter->matches.in_b[k]], 1, __ATOMIC_RELAXED);
}
