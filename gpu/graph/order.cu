#include "gpu/graph/order.cuh"

#include "gpu/sort/primitives.cuh"

/* A light vertex's place is its cell, then its distance from the cell's seed. */
enum { DISTANCE_BITS = 6, DISTANCE_MASK = (1 << DISTANCE_BITS) - 1 };
/* Short of the two values below, which must not look like a distance. */
enum { MAX_DISTANCE = DISTANCE_MASK - 2 };
#define UNPLACED 0xffffffffU
#define NOT_LIGHT 0xfffffffeU
/* Asking whether the cells still grow means waiting for the card, so it is not done every step. */
enum { STEPS_PER_CHECK = 8 };

struct degree_totals {
    uint64_t heavy_vertices, light_arcs;
};

static __global__ void count_out_arcs(struct adjacency graph, uint32_t *degrees)
{
    uint64_t vertex = thread_index();
    if (vertex < graph.vertices)
        degrees[vertex] = neighbours_of(graph, (uint32_t)vertex).length;
}

/* A pair of opposite arcs counts twice, which is close enough for an order. */
static __global__ void add_in_arcs(struct numbered_arcs arcs, uint32_t *degrees)
{
    uint64_t arc = thread_index();
    if (arc < arcs.graph.arcs)
        atomicAdd(&degrees[arc_target(arcs, arc)], 1U);
}

static __global__ void total_degrees(const uint32_t *degrees, uint32_t vertices,
                                     uint32_t heavy_degree, struct degree_totals *totals)
{
    uint64_t vertex = thread_index();
    uint32_t degree = vertex < vertices ? degrees[vertex] : 0;
    warp_add(&totals->heavy_vertices, degree >= heavy_degree);
    warp_add(&totals->light_arcs, degree < heavy_degree ? degree : 0);
}

/* One seed from each stretch of `cell_vertices` numbers, at a random point of it: a regular
 * spacing would line the seeds up on a grid that is numbered row by row. */
static __global__ void sow_seeds(const uint32_t *degrees, uint32_t vertices, uint32_t heavy_degree,
                                 uint32_t cell_vertices, uint32_t *places)
{
    uint64_t vertex = thread_index();
    if (vertex >= vertices)
        return;
    uint32_t cell = (uint32_t)vertex / cell_vertices;
    bool seed = vertex % cell_vertices == (uint32_t)(generator_uniform(cell) * cell_vertices);
    places[vertex] = degrees[vertex] >= heavy_degree ? NOT_LIGHT
                     : seed                          ? cell << DISTANCE_BITS
                                                     : UNPLACED;
}

/* One step of a breadth-first search from every seed at once. The lowest cell wins a vertex, so the
 * order is the same every time, and with it the rounding of sums that follow it. */
static __global__ void grow_cells(struct adjacency graph, uint32_t distance, uint32_t *places,
                                  uint64_t *reached)
{
    uint64_t vertex = thread_index();
    uint32_t place = vertex < graph.vertices ? places[vertex] : UNPLACED;
    if ((place & DISTANCE_MASK) != distance)
        return;
    *reached = distance;
    struct span neighbours = neighbours_of(graph, (uint32_t)vertex);
    for (uint32_t i = 0; i < neighbours.length; i++) {
        uint32_t held = places[neighbours.ids[i]];
        if (held == UNPLACED || ((held & DISTANCE_MASK) == distance + 1 && held > place + 1))
            atomicMin(&places[neighbours.ids[i]], place + 1);
    }
}

static uint32_t *place_in_cells(struct gpu_stream *stream, struct adjacency graph,
                                const uint32_t *degrees, struct arrays *scratch)
{
    uint32_t *places = arrays_add<uint32_t>(stream, scratch, graph.vertices);
    uint64_t *reached = arrays_add_zeroed<uint64_t>(stream, scratch, 1);
    launch_each(stream, sow_seeds, graph.vertices, degrees, graph.vertices,
                (uint32_t)stream->tuning->heavy_degree, (uint32_t)stream->tuning->cell_vertices,
                places);
    for (uint32_t distance = 0; distance < MAX_DISTANCE; distance++) {
        launch_each(stream, grow_cells, graph.vertices, graph, distance, places, reached);
        if ((distance + 1) % STEPS_PER_CHECK == 0 && stream_read(stream, reached) < distance)
            break;
    }
    return places;
}

static __device__ uint32_t lowest_around(const struct adjacency &graph, uint32_t vertex)
{
    struct span neighbours = neighbours_of(graph, vertex);
    return neighbours.length ? smaller(vertex, neighbours.ids[0]) : vertex;
}

/* A placed vertex's key is its cell, its anchor and its degree, and comes after all others. */
enum { DEGREE_BITS = 6, ANCHOR_BITS = 31, PLACED_KEY_BITS = 64, DEGREE_KEY_BITS = 32 };

/* The anchor lies two steps away, towards low numbers. Vertices that share one are mostly each
 * other's neighbours, and of those the best connected come first, to keep the lists short. */
static __global__ void make_order_keys(struct adjacency graph, const uint32_t *degrees,
                                       const uint32_t *places, uint64_t *keys, uint32_t *values)
{
    if (thread_index() >= graph.vertices)
        return;
    uint32_t vertex = (uint32_t)thread_index();
    uint64_t key = ~degrees[vertex];
    if (places && places[vertex] != NOT_LIGHT) {
        uint64_t cell = places[vertex] >> DISTANCE_BITS;
        uint32_t anchor = lowest_around(graph, lowest_around(graph, vertex));
        key = ((cell + 1) << ANCHOR_BITS | anchor) << DEGREE_BITS | key % (1 << DEGREE_BITS);
    }
    keys[vertex] = key;
    values[vertex] = vertex;
}

uint64_t order_scratch_bytes(uint32_t vertices)
{
    return (uint64_t)vertices * (3 * sizeof(uint32_t) + 2 * sizeof(uint64_t)) +
           primitive_scratch_bytes(vertices);
}

uint32_t order_by_degree(struct gpu_stream *stream, const struct numbered_arcs &arcs,
                         uint32_t *vertex_at)
{
    const struct adjacency &lists = arcs.graph;
    uint64_t edges = lists.directed ? lists.arcs : lists.arcs / 2;
    struct arrays scratch = {};
    uint32_t *degrees = arrays_add<uint32_t>(stream, &scratch, lists.vertices);
    struct degree_totals *totals = arrays_add_zeroed<struct degree_totals>(stream, &scratch, 1);
    launch_each(stream, count_out_arcs, lists.vertices, lists, degrees);
    if (lists.directed)
        launch_each(stream, add_in_arcs, lists.arcs, arcs, degrees);
    launch_each(stream, total_degrees, lists.vertices, degrees, lists.vertices,
                (uint32_t)stream->tuning->heavy_degree, totals);
    uint64_t heavy = stream->failed ? 0 : stream_read(stream, &totals->heavy_vertices);
    uint64_t light_arcs = stream->failed ? 0 : stream_read(stream, &totals->light_arcs);

    /* Every edge has two ends, so this says that most ends are light. */
    bool flat = light_arcs > edges;
    uint32_t *places = flat && edges >= stream->tuning->cell_min_edges
                           ? place_in_cells(stream, lists, degrees, &scratch)
                           : NULL;

    double_array<uint64_t> keys = double_array_add<uint64_t>(stream, &scratch, lists.vertices);
    double_array<uint32_t> order = {vertex_at,
                                    arrays_add<uint32_t>(stream, &scratch, lists.vertices)};
    launch_each(stream, make_order_keys, lists.vertices, lists, degrees, places, keys.current,
                order.current);
    sort_pairs(stream, &keys, &order, lists.vertices, places ? PLACED_KEY_BITS : DEGREE_KEY_BITS);
    if (order.current != vertex_at)
        stream_copy(stream, vertex_at, order.current, lists.vertices * sizeof *vertex_at);
    arrays_free(stream, &scratch);
    return (uint32_t)heavy;
}
