/* The whole of the source's list is marked, not only the part before the target. That is harmless,
 * as the target's list holds nothing so high. A far longer list is searched and not probed, or a
 * star whose centre has a middling number would take quadratic time by id. */
#include "cpu/triangles/bitmap.h"

#include "cpu/triangles/method.h"

void bitmap_count(struct counter *counter, const struct hub_rows *hubs, uint64_t begin,
                  uint64_t end)
{
    const struct set_kernels *sets = counter->sets;
    struct dag_edge edge;
    for (struct edge_walk walk = walk_edges(counter->csr, begin, end); walk_next(&walk, &edge);) {
        walk_prefetch(&walk);
        if (edge.before.length == 0 || edge.below.length == 0)
            continue;
        counter_focus(counter, edge.source);
        if (hubs && edge.target < hubs->count)
            counter->found +=
                sets->and_count(counter->marks.words, hub_row(hubs, edge.target),
                                blocks_through(edge.before.ids[edge.before.length - 1]));
        else if (search_beats_probing(edge.before, edge.below))
            count_by_method(counter, &edge, METHOD_SEARCH_BELOW);
        else if (counter_locates(counter))
            counter_credit(counter, &edge,
                           sets->probe_locate(counter->marks, edge.below, counter->matches));
        else
            counter->found += sets->probe_count(counter->marks, edge.below);
    }
}
