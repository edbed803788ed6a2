/* The whole of the source's list is marked, not only the part before the target. That is harmless,
 * as the target's list holds nothing so high. A far longer list is searched and not probed, or a
 * star whose centre has a middling number would take quadratic time by id. */
#include "cpu/triangles/bitmap.h"

#include "cpu/triangles/method.h"

/* Testing one bit takes about as long as so many blocks. */
enum { PROBES_PER_BLOCK = 2 };

/* The triangles of the edge's source that have its target as their first vertex, and a hub as their
 * middle one. With these tallied here, a row of bits need not tell where its triangles are. */
static uint32_t count_later_hubs(const struct counter *counter, const struct hub_rows *columns,
                                 const struct dag_edge *edge, uint32_t listed_hubs)
{
    uint32_t next = edge->before.length + 1;
    struct span later = {edge->before.ids + next, listed_hubs - next};
    if (later.length == 0)
        return 0;
    uint32_t *column = hub_column(columns, edge->target);
    uint32_t skipped = later.ids[0] / BLOCK_BITS;
    uint32_t blocks = blocks_through(later.ids[later.length - 1]) - skipped;
    if (later.length < blocks * PROBES_PER_BLOCK)
        return counter->sets->probe_count((struct bitset){.words = column}, later);
    return counter->sets->and_count(counter->marks.words + skipped * BLOCK_WORDS,
                                    column + skipped * BLOCK_WORDS, blocks);
}

static void count_in_row(struct counter *counter, const struct hub_rows *hubs,
                         const struct dag_edge *edge)
{
    uint32_t found =
        counter->sets->and_count(counter->marks.words, hub_row(hubs, edge->target),
                                 blocks_through(edge->before.ids[edge->before.length - 1]));
    counter->found += found;
    if (counter->tallies)
        counter->tallies[edge->before.length] += found;
}

void bitmap_count(struct counter *counter, const struct hub_rows *hubs,
                  const struct hub_rows *columns, uint64_t begin, uint64_t end)
{
    uint32_t source = UINT32_MAX, listed_hubs = 0;
    const struct set_kernels *sets = counter->sets;
    struct dag_edge edge;
    for (struct edge_walk walk = walk_edges(counter->csr, begin, end); walk_next(&walk, &edge);) {
        walk_prefetch(&walk);
        bool is_hub = hubs && edge.target < hubs->count;
        if (is_hub && columns) {
            if (source != edge.source)
                listed_hubs = span_below(list_of(counter->csr, edge.source), hubs->count).length;
            counter_focus(counter, source = edge.source);
            counter->tallies[edge.before.length] +=
                count_later_hubs(counter, columns, &edge, listed_hubs);
        }
        if (edge.before.length == 0 || edge.below.length == 0)
            continue;
        counter_focus(counter, edge.source);
        if (is_hub)
            count_in_row(counter, hubs, &edge);
        else if (search_beats_probing(edge.before, edge.below))
            count_by_method(counter, &edge, METHOD_SEARCH_BELOW);
        else if (counter_locates(counter))
            counter_credit(counter, &edge,
                           sets->probe_locate(counter->marks, edge.below, counter->matches));
        else
            counter->found += sets->probe_count(counter->marks, edge.below);
    }
}
