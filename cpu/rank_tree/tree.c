/* Roots a forest by an Euler tour, so that the time depends little on its shape.
 *
 * The tour leaves a vertex once for each child, and last of all for its parent. So the places of a
 * vertex's own arcs, which lie together in memory, tell its parent and the sizes of all the
 * subtrees at it. Depth and preorder are then running sums along the tour, which gain on the way
 * down and lose the same on the way up.
 *
 * Loops over arcs are divided by arc and not by vertex, so that no hub is left to one thread. */
#include "cpu/graph/flatten.h"
#include "cpu/graph/graph.h"
#include "cpu/graph/relist.h"
#include "cpu/rank_tree/tour.h"
#include "cpu/runtime/team.h"
#include "cpu/sort/offsets.h"

/* A running sum holds the depth above the preorder. */
enum { DEPTH_SHIFT = 32 };

/* How many arcs ahead a step's place is fetched. */
enum { LOOKAHEAD = 32 };

struct rooting {
    const struct tree_job *job;
    struct id_places ids; /* The tour numbers the vertices by these. */
    struct tour tour;
    uint64_t *sums; /* By place: the step taken there, and then the sum of those before it. */
};

/* The tour's stay in a vertex's subtree. */
struct visit {
    uint32_t first,
        last;        /* The places at which it leaves the vertex for the first and last time. */
    uint32_t parent; /* Or NO_NODE. */
};

/* The order of the vertices does not matter to a graph that must have a cycle, and an undirected
 * one then need not be listed anew, however large it is. */
static bool may_be_relisted(const struct graph *graph)
{
    return graph->directed || graph->edges < graph->vertices;
}

static uint64_t bytes(struct engine *engine, const struct job_args *args)
{
    const struct graph *graph = args->graph;
    const struct cpu_tuning *tuning = &cpu_engine_of(engine)->tuning;
    const struct adjacency *lists = &((const struct cpu_graph *)graph)->lists;
    struct csr sizes = adjacency_sizes(lists);
    uint64_t relisting = relist_bytes(tuning, &sizes, graph->directed ? EITHER_WAY : LEAVING);
    /* With more edges than this there is a cycle, and no tour is made. */
    uint32_t nodes = graph->vertices + smaller(graph->edges, graph->vertices);
    return flattened_bytes(lists) + (may_be_relisted(graph) ? relisting : 0) +
           roots_bytes(tuning, graph->vertices) +
           index_cost_peak(tour_cost(nodes), array_bytes(nodes + UINT64_C(1), sizeof(uint64_t)));
}

/* Along a list the places rise as far as the arc to the parent, and those after it are all below
 * the list's first. */
static uint32_t index_of_parent(const uint32_t *places, uint32_t length)
{
    uint32_t index = 0;
    for (; length > 1; length -= length / 2)
        index += places[index + length / 2] > places[0] ? length / 2 : 0;
    return index;
}

static inline struct visit visit_of(const struct tour *tour, uint32_t vertex)
{
    struct span neighbours = list_of(&tour->lists, vertex);
    const uint32_t *places = tour->places + tour->lists.offsets[vertex];
    uint32_t tree = tour->roots.tree_rooted_at[vertex];
    if (tree != NO_NODE) {
        uint32_t last = tour->places[tour_exit(tour, tree)];
        return (struct visit){neighbours.length ? places[0] : last, last, NO_NODE};
    }
    uint32_t up = index_of_parent(places, neighbours.length);
    return (struct visit){places[up + 1 < neighbours.length ? up + 1 : 0], places[up],
                          neighbours.ids[up]};
}

/* Every vertex below takes two places: one down to it and one back. */
static uint32_t subtree_size(struct visit visit)
{
    return (visit.last - visit.first) / 2 + 1;
}

/* A child's preorder exceeds its parent's by one more than the subtrees of its lower siblings. The
 * tour takes the children from the parent's arc onwards, so it may reach some of those later. */
static uint64_t step_down(struct visit visit, uint32_t place_of_lowest, uint32_t place)
{
    uint32_t lower_places = place >= place_of_lowest
                                ? place - place_of_lowest
                                : (visit.last - place_of_lowest) + (place - visit.first);
    return (UINT64_C(1) << DEPTH_SHIFT) + 1 + lower_places / 2;
}

/* For those of the vertex's arcs that are in `arcs`, from its beginning on. Returns where they end.
 * The way back from a child is the place just before the vertex is next left. */
static uint64_t weigh_children(const struct rooting *rooting, uint32_t vertex,
                               struct team_range arcs)
{
    const struct tour *tour = &rooting->tour;
    const uint32_t *places = tour->places;
    struct visit visit = visit_of(tour, vertex);
    uint64_t list_end = tour->lists.offsets[vertex + 1], end = smaller(list_end, arcs.end);
    uint32_t place_of_lowest = places[tour->lists.offsets[vertex]];
    uint32_t after_highest = visit.parent == NO_NODE ? visit.last : place_of_lowest;
    for (uint64_t arc = arcs.begin; arc < end; arc++) {
        if (arcs.end - arc > LOOKAHEAD)
            __builtin_prefetch(&rooting->sums[places[arc + LOOKAHEAD]], 1);
        if (places[arc] == visit.last)
            continue;
        uint64_t step = step_down(visit, place_of_lowest, places[arc]);
        rooting->sums[places[arc]] = step;
        rooting->sums[(arc + 1 < list_end ? places[arc + 1] : after_highest) - 1] = -step;
    }
    return end;
}

static void weigh_arcs(void *context, struct team_range arcs)
{
    const struct rooting *rooting = context;
    const struct csr *lists = &rooting->tour.lists;
    for (uint32_t vertex = 0; arcs.begin < arcs.end;) {
        vertex = list_holding_from(lists->offsets, lists->vertices, vertex, arcs.begin);
        arcs.begin = weigh_children(rooting, vertex, arcs);
    }
}

/* Leaving a tree moves the preorder past all of it. */
static void weigh_exits(void *context, struct team_range trees)
{
    const struct rooting *rooting = context;
    for (uint64_t tree = trees.begin; tree < trees.end; tree++) {
        struct visit visit = visit_of(&rooting->tour, rooting->tour.roots.of_tree[tree]);
        rooting->sums[visit.last] = subtree_size(visit);
    }
}

static void write_rows(void *context, struct team_range vertices)
{
    const struct rooting *rooting = context;
    const struct tour *tour = &rooting->tour;
    const struct tree_job *job = rooting->job;
    /* `preorders` holds the place of each vertex's sum meanwhile, as a loop of its own has more of
     * those scattered loads under way at once. */
    for (uint32_t vertex = vertices.begin; vertex < vertices.end; vertex++) {
        struct visit visit = visit_of(tour, id_place_of(rooting->ids, vertex));
        job->parents[vertex] =
            visit.parent == NO_NODE ? NO_NODE : id_vertex_at(rooting->ids, visit.parent);
        job->sizes[vertex] = subtree_size(visit);
        job->preorders[vertex] = visit.first;
    }
    for (uint32_t vertex = vertices.begin; vertex < vertices.end; vertex++) {
        uint64_t sum = rooting->sums[job->preorders[vertex]];
        job->depths[vertex] = sum >> DEPTH_SHIFT;
        job->preorders[vertex] = (uint32_t)sum;
    }
}

static bool read_tour(struct call *call, struct arrays *scratch, struct rooting *rooting)
{
    const struct tour *tour = &rooting->tour;
    rooting->sums = arrays_add(call, scratch, tour->nodes + 1, sizeof *rooting->sums);
    return team_for(call, tour->lists.arcs, weigh_arcs, rooting) &&
           team_for(call, tour->roots.trees, weigh_exits, rooting) &&
           exclusive_sums(call, rooting->sums, tour->nodes) &&
           team_for(call, tour->lists.vertices, write_rows, rooting);
}

static bool compute(struct stream *stream, const struct job_args *args, struct error *err)
{
    struct tree_job *job = args->query;
    const struct graph *graph = args->graph;
    struct call call = call_on(stream, err);
    control_report(call.control, "ranking", 0, 0);
    struct arrays scratch = {0};
    struct csr lists = flattened(&call, &scratch, &((const struct cpu_graph *)graph)->lists);
    struct id_places ids = may_be_relisted(graph) ? job->places : (struct id_places){0};
    struct rooting rooting = {job, ids, .tour = {.lists = lists}};
    struct tour *tour = &rooting.tour;
    if (graph->directed || ids.place_of)
        relist(&call, &scratch, &lists, ids.place_of, graph->directed ? EITHER_WAY : LEAVING,
               &tour->lists);
    job->fault = (struct shape_fault){FAULT_NONE, 0};
    bool ok = roots_find(&call, &scratch, &tour->lists, ids, job, &tour->roots) &&
              tour_rank(&call, &scratch, tour) && read_tour(&call, &scratch, &rooting);
    job->trees = tour->roots.trees;
    arrays_free(&call, &scratch);
    return ok;
}

const struct job_impl cpu_rank_tree = {bytes, compute};
