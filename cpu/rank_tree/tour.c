/* `places` holds each node's successor until the ranks replace them. */
#include "cpu/rank_tree/tour.h"

#include "cpu/rank_list/lists.h"
#include "cpu/runtime/team.h"
#include "cpu/sort/offsets.h"

/* How many arcs ahead a target's list is fetched; its offset, twice as far. */
enum { LOOKAHEAD = 16 };

struct index_cost tour_cost(uint32_t nodes)
{
    return (struct index_cost){array_bytes(nodes, sizeof(uint32_t)), lists_rank_bytes(nodes)};
}

static uint32_t arc_between(const struct csr *lists, uint32_t source, uint32_t target)
{
    return lists->offsets[source] + span_count_below(list_of(lists, source), target);
}

static void link_arcs(void *context, struct team_range arcs)
{
    const struct tour *tour = context;
    const struct csr lists = tour->lists;
    for (uint64_t arc = arcs.begin, from = 0; arc < arcs.end; arc++) {
        if (arcs.end - arc > 2 * LOOKAHEAD) {
            __builtin_prefetch(&lists.offsets[lists.targets[arc + 2 * LOOKAHEAD]]);
            __builtin_prefetch(list_of(&lists, lists.targets[arc + LOOKAHEAD]).ids);
        }
        from = list_holding_from(lists.offsets, lists.vertices, from, arc);
        uint32_t to = lists.targets[arc], next = arc_between(&lists, to, from) + 1;
        tour->places[arc] = next < lists.offsets[to + 1] ? next : lists.offsets[to];
    }
}

/* NO_NODE after the last tree. */
static uint32_t first_node(const struct tour *tour, uint32_t tree)
{
    if (tree == tour->roots.trees)
        return NO_NODE;
    uint32_t root = tour->roots.of_tree[tree];
    return list_of(&tour->lists, root).length ? tour->lists.offsets[root] : tour_exit(tour, tree);
}

/* Cuts each tree's tour where it would begin again. */
static void link_trees(void *context, struct team_range trees)
{
    const struct tour *tour = context;
    for (uint32_t tree = trees.begin; tree < trees.end; tree++) {
        uint32_t root = tour->roots.of_tree[tree];
        struct span children = list_of(&tour->lists, root);
        if (children.length)
            tour->places[arc_between(&tour->lists, children.ids[children.length - 1], root)] =
                tour_exit(tour, tree);
        tour->places[tour_exit(tour, tree)] = first_node(tour, tree + 1);
    }
}

bool tour_rank(struct call *call, struct arrays *kept, struct tour *tour)
{
    tour->nodes = tour->lists.arcs + tour->roots.trees;
    tour->places = arrays_add(call, kept, tour->nodes, sizeof *tour->places);
    struct list_job list = {
        .successors = tour->places, .count = tour->nodes, .ranks = tour->places};
    return team_for(call, tour->lists.arcs, link_arcs, tour) &&
           team_for(call, tour->roots.trees, link_trees, tour) && lists_rank(call, NULL, &list);
}
