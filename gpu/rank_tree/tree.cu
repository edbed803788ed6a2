/* Roots a forest by an Euler tour, so that the time does not depend on its shape.
 *
 * The tour leaves each vertex by the arc after the one that it came back along. One list threads
 * every tree's tour, with an extra node before each. Once it is ranked, an arc leads down if it
 * comes before its twin, and the nodes between the two are the subtree. Depth and preorder are then
 * running sums along the tour, which gain on the way down and lose the same on the way up. */
#include "gpu/copies.cuh"
#include "gpu/graph/places.cuh"
#include "gpu/graph/undirected.cuh"
#include "gpu/job.cuh"
#include "gpu/rank_list/ranking.cuh"
#include "gpu/sort/primitives.cuh"

extern "C" {
#include "jobs/rank_tree/rank_tree.h"
}

struct forest {
    struct csr graph; /* Numbered by id, as is all below. */
    struct id_places ids;
    uint32_t root, trees;
    uint32_t *leaders;     /* By vertex: the way to its tree's root. */
    const uint64_t *roots; /* Rising, without `root`. */
    uint32_t *twins;       /* By arc. */
    uint32_t *tour;        /* By arc, and then by tree: the next node. */
    uint32_t *places;      /* Likewise: the rank. */
    uint32_t *parents, *depths, *preorders, *sizes;
};

static __global__ void start_sets(struct forest forest)
{
    uint64_t vertex = thread_index();
    if (vertex < forest.graph.vertices)
        forest.leaders[vertex] = (uint32_t)vertex;
}

/* Halves the path as it goes. Whatever races with it, a vertex only ever points up its own set. */
static __device__ uint32_t find_leader(volatile uint32_t *leaders, uint32_t vertex)
{
    for (uint32_t above; (above = leaders[vertex]) != vertex;) {
        uint32_t higher = leaders[above];
        if (higher != above)
            leaders[vertex] = higher;
        vertex = higher;
    }
    return vertex;
}

/* Union-find, in which `root` and otherwise the lower vertex leads. An edge whose ends are joined
 * already closes a cycle. */
static __global__ void join_sets(struct forest forest, uint32_t *on_cycle)
{
    uint64_t arc = thread_index();
    if (arc >= forest.graph.arcs)
        return;
    uint32_t from = row_of(forest.graph.offsets, forest.graph.vertices, arc);
    uint32_t to = forest.graph.neighbours[arc];
    if (from < to)
        return;
    uint32_t twin =
        (uint32_t)forest.graph.offsets[to] + span_find(neighbours_of(forest.graph, to), from);
    if (forest.twins) {
        forest.twins[arc] = twin;
        forest.twins[twin] = (uint32_t)arc;
    }
    for (uint32_t a = from, b = to;;) {
        a = find_leader(forest.leaders, a);
        b = find_leader(forest.leaders, b);
        if (a == b) {
            *on_cycle = from;
            return;
        }
        bool a_leads = a == forest.root || (b != forest.root && a < b);
        uint32_t follower = a_leads ? b : a;
        if (atomicCAS(&forest.leaders[follower], follower, a_leads ? a : b) == follower)
            return;
    }
}

static __global__ void list_roots(struct forest forest, uint64_t *listed)
{
    uint64_t vertex = thread_index();
    if (vertex < forest.graph.vertices)
        listed[vertex] =
            forest.leaders[vertex] == vertex && vertex != forest.root ? vertex : ABSENT;
}

static __device__ uint32_t root_of(const struct forest &forest, uint32_t tree)
{
    bool has_root = forest.root != NO_NODE;
    return has_root && tree == 0 ? forest.root : (uint32_t)forest.roots[tree - has_root];
}

static __global__ void link_arcs(struct forest forest)
{
    uint64_t arc = thread_index();
    if (arc >= forest.graph.arcs)
        return;
    uint32_t to = forest.graph.neighbours[arc], next = forest.twins[arc] + 1;
    forest.tour[arc] =
        next < forest.graph.offsets[to + 1] ? next : (uint32_t)forest.graph.offsets[to];
}

/* Cuts each tree's tour where it would begin again. */
static __global__ void link_trees(struct forest forest)
{
    uint64_t tree = thread_index();
    if (tree >= forest.trees)
        return;
    uint32_t root = root_of(forest, (uint32_t)tree), node = (uint32_t)(forest.graph.arcs + tree);
    uint32_t first = (uint32_t)forest.graph.offsets[root],
             end = (uint32_t)forest.graph.offsets[root + 1];
    uint32_t following = tree + 1 < forest.trees ? node + 1 : NO_NODE;
    forest.tour[node] = first < end ? first : following;
    if (first < end)
        forest.tour[forest.twins[end - 1]] = following;
}

/* `below` gets the size of the subtree that each arc leads down to, or 0. */
static __global__ void find_parents(struct forest forest, uint64_t *below)
{
    uint64_t arc = thread_index();
    if (arc >= forest.graph.arcs)
        return;
    uint32_t twin = forest.twins[arc], down = forest.places[arc], up = forest.places[twin];
    below[arc] = down < up ? (up - down + 1) / 2 : 0;
    if (down < up) {
        forest.parents[forest.graph.neighbours[arc]] = forest.graph.neighbours[twin];
        forest.sizes[forest.graph.neighbours[arc]] = (up - down + 1) / 2;
    }
}

/* A step holds 1 for the depth, above the gain in preorder: one more than the earlier siblings'
 * subtrees. `before` is the running sum of `below`. */
static __global__ void weigh_steps(struct forest forest, const uint64_t *before, uint64_t *steps)
{
    uint64_t arc = thread_index();
    if (arc >= forest.graph.arcs)
        return;
    uint32_t twin = forest.twins[arc], down = forest.places[arc], up = forest.places[twin];
    if (down < up) {
        uint64_t first = forest.graph.offsets[forest.graph.neighbours[twin]];
        steps[down] = (UINT64_C(1) << 32) + 1 + before[arc] - before[first];
        steps[up] = -((UINT64_C(1) << 32) + 1 + before[arc] - before[first]);
    }
}

/* Each earlier tree of n vertices took 2n - 1 nodes of the tour. */
static __global__ void weigh_trees(struct forest forest, uint64_t *steps)
{
    uint64_t tree = thread_index();
    if (tree >= forest.trees)
        return;
    const uint32_t *places = forest.places + forest.graph.arcs;
    uint32_t root = root_of(forest, (uint32_t)tree);
    uint32_t end =
        tree + 1 < forest.trees ? places[tree + 1] : (uint32_t)forest.graph.arcs + forest.trees;
    forest.parents[root] = NO_NODE;
    forest.depths[root] = 0;
    forest.preorders[root] = (uint32_t)((places[tree] + tree) / 2);
    forest.sizes[root] = (end - places[tree] + 1) / 2;
    steps[places[tree]] = tree ? (places[tree] - places[tree - 1] + 1) / 2 : 0;
}

static __global__ void read_sums(struct forest forest, const uint64_t *sums_before)
{
    uint64_t arc = thread_index();
    if (arc >= forest.graph.arcs || forest.places[arc] > forest.places[forest.twins[arc]])
        return;
    uint64_t sum = sums_before[forest.places[arc] + 1];
    forest.depths[forest.graph.neighbours[arc]] = (uint32_t)(sum >> 32);
    forest.preorders[forest.graph.neighbours[arc]] = (uint32_t)sum;
}

static __global__ void arrange_by_vertex(struct forest forest, const uint32_t *column,
                                         bool holds_vertices, uint32_t *arranged)
{
    uint64_t vertex = thread_index();
    if (vertex >= forest.graph.vertices)
        return;
    uint32_t value = column[forest.ids.place_of[vertex]];
    arranged[vertex] = holds_vertices && value != NO_NODE ? forest.ids.vertex_at[value] : value;
}

static void download_column(struct gpu_stream *stream, const struct forest &forest,
                            const uint32_t *column, bool holds_vertices, uint32_t *spare,
                            uint32_t *host)
{
    if (forest.ids.vertex_at)
        launch_each(stream, arrange_by_vertex, forest.graph.vertices, forest, column,
                    holds_vertices, spare);
    stream_download(stream, host, forest.ids.vertex_at ? spare : column,
                    forest.graph.vertices * sizeof *host);
}

static void tour_forest(struct gpu_stream *stream, struct forest forest, struct tree_job *job,
                        struct arrays *scratch)
{
    uint64_t vertices = forest.graph.vertices, arcs = forest.graph.arcs;
    uint64_t nodes = 2 * vertices - forest.trees;
    forest.tour = arrays_add<uint32_t>(stream, scratch, nodes);
    forest.places = arrays_add<uint32_t>(stream, scratch, nodes);
    launch_each(stream, link_arcs, arcs, forest);
    launch_each(stream, link_trees, forest.trees, forest);
    rank_lists<uint32_t>(stream, {forest.tour, (uint32_t)nodes, NULL, NULL, forest.places});
    arrays_remove(stream, scratch, forest.tour);

    uint32_t *columns = arrays_add<uint32_t>(stream, scratch, 4 * vertices);
    uint64_t *below = arrays_add<uint64_t>(stream, scratch, arcs);
    uint64_t *steps = arrays_add<uint64_t>(stream, scratch, nodes);
    if (stream->failed)
        return;
    forest.parents = columns;
    forest.depths = columns + vertices;
    forest.preorders = columns + 2 * vertices;
    forest.sizes = columns + 3 * vertices;
    launch_each(stream, find_parents, arcs, forest, below);
    exclusive_sum(stream, below, arcs);
    stream_wait(stream);
    launch_each(stream, weigh_steps, arcs, forest, below, steps);
    launch_each(stream, weigh_trees, forest.trees, forest, steps);
    exclusive_sum(stream, steps, nodes);
    launch_each(stream, read_sums, arcs, forest, steps);
    uint32_t *spare = (uint32_t *)steps;
    download_column(stream, forest, forest.parents, true, spare, job->parents);
    download_column(stream, forest, forest.depths, false, spare, job->depths);
    download_column(stream, forest, forest.preorders, false, spare, job->preorders);
    download_column(stream, forest, forest.sizes, false, spare, job->sizes);
}

static void root_forest(struct gpu_stream *stream, struct csr graph, struct id_places ids,
                        struct tree_job *job)
{
    struct arrays scratch = {};
    struct forest forest = {graph, ids,
                            job->root == NO_NODE ? NO_NODE : id_place_of(job->places, job->root)};
    forest.leaders = arrays_add<uint32_t>(stream, &scratch, graph.vertices);
    if (graph.arcs < 2 * (uint64_t)graph.vertices) /* With more there is sure to be a cycle. */
        forest.twins = arrays_add<uint32_t>(stream, &scratch, graph.arcs);
    uint32_t *on_cycle = arrays_add<uint32_t>(stream, &scratch, 1);
    stream_fill(stream, on_cycle, 0xff, sizeof *on_cycle);
    launch_each(stream, start_sets, graph.vertices, forest);
    launch_each(stream, join_sets, graph.arcs, forest, on_cycle);
    uint32_t vertex = stream_read(stream, on_cycle);
    if (vertex != NO_NODE && !stream->failed)
        job->fault = {FAULT_CYCLE, id_vertex_at(job->places, vertex)};
    fail_on_fault(stream, job->fault);

    if (!stream->failed) {
        job->trees = forest.trees = graph.vertices - (uint32_t)(graph.arcs / 2);
        uint64_t *roots = arrays_add<uint64_t>(stream, &scratch, forest.trees);
        uint64_t *listed = arrays_add<uint64_t>(stream, &scratch, graph.vertices);
        launch_each(stream, list_roots, graph.vertices, forest, listed);
        drop_absent(stream, listed, graph.vertices, roots);
        arrays_remove(stream, &scratch, listed);
        arrays_remove(stream, &scratch, forest.leaders);
        forest.roots = roots;
        tour_forest(stream, forest, job, &scratch);
    }
    arrays_free(stream, &scratch);
}

/* Flat, undirected and in the order of the ids, if the graph is not. */
static const struct index_type tree_csr_index = {"tree CSR"};

static uint64_t bytes(struct engine *engine, const struct job_args *args)
{
    const struct graph *graph = args->graph;
    uint64_t vertices = graph->vertices, nodes = 2 * vertices;
    uint64_t ranking = nodes * sizeof(uint32_t) + ranking_bytes(nodes, sizeof(uint32_t));
    uint64_t summing = 4 * vertices * sizeof(uint32_t) + 2 * nodes * sizeof(uint64_t) +
                       primitive_scratch_bytes(nodes);
    uint64_t bytes = 2 * nodes * sizeof(uint32_t) + vertices * sizeof(uint64_t) +
                     larger(ranking, summing) + ARRAYS_SLACK_BYTES;
    if (!indexes_peek(&graph->indexes, &tree_csr_index, 0))
        bytes += undirected_build_bytes(&((struct gpu_engine *)engine)->tuning, graph);
    return bytes + places_bytes(graph);
}

static void compute(struct gpu_stream *stream, const struct job_args *args)
{
    struct tree_job *job = (struct tree_job *)args->query;
    struct graph *graph = args->graph;
    const struct adjacency &own = lists_of(graph);
    const struct csr *flat = &own.base;
    struct id_places ids = places_get(stream, graph, job->places);
    job->fault = {};
    if (own.directed || own.pages || ids.place_of)
        flat =
            gpu_index_get<struct csr>(stream, graph, &tree_csr_index, 0, [&](struct arrays *kept) {
                return undirected_build(stream, own, ids.place_of, kept);
            });
    control_report(stream->base.control, "ranking", 0, 0);
    if (flat)
        root_forest(stream, *flat, ids, job);
}

extern "C" const struct job_impl gpu_rank_tree = {bytes, gpu_compute<compute>};
