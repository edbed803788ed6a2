#include "gpu/pagerank/pull.cuh"

#include "gpu/graph/keys.cuh"
#include "gpu/graph/order.cuh"
#include "gpu/sort/primitives.cuh"

enum {
    TILE_BITS = 8,
    /* A list is cut at one more tile for each so many arcs. Shorter pieces cost more than they
       save. */
    ARCS_PER_TILE = 32,
    /* An arc from anywhere costs this many from a tile, so its pieces are that much shorter. */
    UNCACHED_COST = 2,
};

static uint64_t arcs_of(const struct graph *graph)
{
    return graph->directed ? graph->edges : 2 * graph->edges;
}

static __global__ void number_vertices(struct adjacency graph, const uint32_t *vertex_at,
                                       uint32_t *number_of, uint32_t *out_degrees)
{
    uint64_t number = thread_index();
    if (number < graph.vertices) {
        number_of[vertex_at[number]] = (uint32_t)number;
        out_degrees[number] = neighbours_of(graph, vertex_at[number]).length;
    }
}

static __global__ void reverse_arcs(struct numbered_arcs arcs, const uint32_t *number_of, int bits,
                                    uint64_t *keys)
{
    uint64_t arc = thread_index();
    if (arc >= arcs.graph.arcs)
        return;
    struct edge ends = arc_at(arcs, arc);
    keys[arc] = arc_key(number_of[ends.target], number_of[ends.source], bits);
}

/* Calls visit(tile, first_arc, arcs) for each piece of a vertex's list. */
template <class Visit>
static __device__ void for_each_piece(const struct pull_csr &pull, uint64_t vertex, Visit visit)
{
    uint64_t start = pull.offsets[vertex];
    struct span list = {pull.sources + start, (uint32_t)(pull.offsets[vertex + 1] - start)};
    uint32_t tiles = smaller(pull.tiles, list.length / ARCS_PER_TILE + 1), first = 0;
    for (uint32_t tile = 0; tile <= tiles && list.length > pull.long_arcs; tile++) {
        uint32_t end =
            tile < tiles ? span_below(list, (tile + 1) * pull.tile_vertices).length : list.length;
        uint32_t most =
            tile < tiles ? pull.piece_arcs : (uint32_t)divide_up(pull.piece_arcs, UNCACHED_COST);
        for (uint32_t arcs; (arcs = smaller(end - first, most)); first += arcs)
            visit(tile < tiles ? tile + 1 : 0, start + first, arcs);
    }
}

static __global__ void count_pieces(const __grid_constant__ struct pull_csr pull, uint64_t *counts)
{
    uint64_t vertex = thread_index(), count = 0;
    if (vertex < pull.vertices)
        for_each_piece(pull, vertex, [&](uint32_t, uint64_t, uint32_t) { count++; });
    if (vertex <= pull.vertices)
        counts[vertex] = count;
}

/* A key is a piece's number above its tile. */
static __global__ void cut_pieces(const __grid_constant__ struct pull_csr pull,
                                  struct piece *pieces, uint64_t *keys)
{
    uint64_t vertex = thread_index();
    if (vertex >= pull.vertices)
        return;
    uint64_t i = pull.piece_starts[vertex];
    for_each_piece(pull, vertex, [&](uint32_t tile, uint64_t first_arc, uint32_t arcs) {
        pieces[i] = {first_arc, arcs, (uint32_t)i};
        keys[i] = i << TILE_BITS | tile;
        i++;
    });
}

struct tile_starts {
    uint64_t of_tile[MAX_SOURCE_TILES + 2];
};

static __global__ void group_pieces(const struct piece *cut, const uint64_t *keys, uint64_t count,
                                    struct piece *grouped, struct tile_starts *starts)
{
    uint64_t i = thread_index();
    if (i > count)
        return;
    auto tile_at = [&](uint64_t at) { return (uint32_t)keys[at] % (1U << TILE_BITS); };
    for (uint32_t tile = i ? tile_at(i - 1) + 1 : 0;
         tile <= (i < count ? tile_at(i) : MAX_SOURCE_TILES + 1); tile++)
        starts->of_tile[tile] = i;
    if (i < count)
        grouped[i] = cut[keys[i] >> TILE_BITS];
}

static void make_pieces(struct gpu_stream *stream, struct pull_csr *pull, struct arrays *kept)
{
    uint64_t rows = (uint64_t)pull->vertices + 1, room = contribution_cache_bytes(stream->engine);
    pull->long_arcs = (uint32_t)stream->tuning->long_arcs;
    pull->piece_arcs = (uint32_t)stream->tuning->piece_arcs;
    pull->tile_vertices = (uint32_t)(room / sizeof(float));
    pull->tiles = (uint32_t)smaller(divide_up(pull->heavy, pull->tile_vertices),
                                    stream->tuning->source_tiles);
    uint64_t *piece_starts = arrays_add<uint64_t>(stream, kept, rows);
    pull->piece_starts = piece_starts;
    launch_each(stream, count_pieces, rows, *pull, piece_starts);
    exclusive_sum(stream, piece_starts, rows);
    uint64_t count = pull->piece_count =
        stream->failed ? 0 : stream_read(stream, piece_starts + pull->vertices);

    struct arrays scratch = {};
    struct piece *grouped = arrays_add<struct piece>(stream, kept, count);
    struct piece *cut = arrays_add<struct piece>(stream, &scratch, count);
    double_array<uint64_t> keys = double_array_add<uint64_t>(stream, &scratch, count);
    struct tile_starts *starts = arrays_add<struct tile_starts>(stream, &scratch, 1);
    launch_each(stream, cut_pieces, pull->vertices, *pull, cut, keys.current);
    sort_keys(stream, &keys, count, TILE_BITS);
    launch_each(stream, group_pieces, count + 1, cut, keys.current, count, grouped, starts);
    stream_read_bytes(stream, pull->tile_starts, starts, sizeof *starts);
    pull->pieces = grouped;
    arrays_free(stream, &scratch);
}

uint64_t pull_piece_bound(const struct tuning *tuning, const struct graph *graph)
{
    uint64_t arcs = arcs_of(graph);
    return smaller(arcs, UNCACHED_COST * arcs / tuning->piece_arcs + arcs / ARCS_PER_TILE +
                             2 * arcs / tuning->long_arcs);
}

struct index_cost pull_csr_cost(const struct tuning *tuning, const struct graph *graph)
{
    uint64_t rows = (uint64_t)graph->vertices + 1, arcs = arcs_of(graph);
    uint64_t piece_bytes = pull_piece_bound(tuning, graph) * sizeof(struct piece);
    uint64_t sorting =
        larger(2 * arcs * sizeof(uint64_t), 2 * piece_bytes) + primitive_scratch_bytes(arcs);
    return {rows * (3 * sizeof(uint32_t) + 2 * sizeof(uint64_t)) + arcs * sizeof(uint32_t) +
                piece_bytes + ARRAYS_SLACK_BYTES,
            numbering_bytes(lists_of(graph)) +
                larger(order_scratch_bytes(graph->vertices + 1), sorting)};
}

struct pull_csr pull_csr_build(struct gpu_stream *stream, const struct graph *graph,
                               struct arrays *kept)
{
    struct adjacency arcs = lists_of(graph);
    uint64_t rows = (uint64_t)arcs.vertices + 1;
    uint32_t *vertex_at = arrays_add<uint32_t>(stream, kept, arcs.vertices);
    uint32_t *number_of = arrays_add<uint32_t>(stream, kept, arcs.vertices);
    uint32_t *out_degrees = arrays_add<uint32_t>(stream, kept, arcs.vertices);
    uint64_t *offsets = arrays_add<uint64_t>(stream, kept, rows);
    uint32_t *sources = arrays_add<uint32_t>(stream, kept, arcs.arcs);
    struct pull_csr pull = {arcs.vertices, 0,       vertex_at, number_of,
                            out_degrees,   offsets, sources,   arcs.arcs};
    struct arrays scratch = {};
    struct numbered_arcs numbered = number_arcs(stream, arcs, &scratch);
    pull.heavy = order_by_degree(stream, numbered, vertex_at);
    launch_each(stream, number_vertices, arcs.vertices, arcs, vertex_at, number_of, out_degrees);

    int bits = vertex_bits(arcs.vertices);
    double_array<uint64_t> keys = double_array_add<uint64_t>(stream, &scratch, arcs.arcs);
    launch_each(stream, reverse_arcs, arcs.arcs, numbered, number_of, bits, keys.current);
    stream_wait(stream);
    sort_keys(stream, &keys, arcs.arcs, 2 * bits);
    unpack_keys(stream, keys.current, arcs.arcs, bits, NULL, sources);
    offsets_from_keys(stream, keys.current, arcs.arcs, bits, 0, rows, 0, offsets);
    arrays_free(stream, &scratch);
    make_pieces(stream, &pull, kept);
    return pull;
}

/* The host's weights: one for each arc or, undirected, for each arc that leads upwards. */
struct edge_weights {
    struct adjacency graph;
    const double *of_edge;
    const uint64_t *edge_starts; /* By lower end. */
};

static __global__ void count_upward(struct adjacency graph, uint64_t *counts)
{
    uint64_t vertex = thread_index();
    if (vertex > graph.vertices)
        return;
    struct span list = vertex < graph.vertices ? neighbours_of(graph, (uint32_t)vertex) : span{};
    counts[vertex] = list.length - (graph.directed ? 0 : span_below(list, (uint32_t)vertex).length);
}

static __device__ double weight_of(const struct edge_weights &weights, uint32_t from, uint32_t to)
{
    uint32_t low = weights.graph.directed ? from : smaller(from, to), high = from + to - low;
    struct span list = neighbours_of(weights.graph, low);
    return weights.of_edge[weights.edge_starts[low + 1] - (list.length - span_find(list, high))];
}

/* A warp for each vertex, which adds in a fixed order. */
static __global__ void sum_weights(struct edge_weights weights, const uint32_t *vertex_at,
                                   double *totals, uint32_t *out_degrees)
{
    uint64_t number = thread_index() / WARP_THREADS;
    if (number >= weights.graph.vertices)
        return;
    struct span list = neighbours_of(weights.graph, vertex_at[number]);
    double total = 0;
    for (uint32_t i = warp_lane(); i < list.length; i += WARP_THREADS)
        total += weight_of(weights, vertex_at[number], list.ids[i]);
    total = lanes_sum(total, WARP_THREADS);
    if (warp_lane() == 0) {
        totals[number] = total;
        out_degrees[number] = total > 0;
    }
}

static __global__ void find_probabilities(struct edge_weights weights, struct pull_csr pull,
                                          const double *totals, double *probabilities)
{
    uint64_t arc = thread_index();
    if (arc >= pull.arcs)
        return;
    uint32_t from = pull.sources[arc], to = row_of(pull.offsets, pull.vertices, arc);
    double weight = weight_of(weights, pull.vertex_at[from], pull.vertex_at[to]);
    probabilities[arc] = weight > 0 ? weight / totals[from] : 0;
}

struct index_cost pull_weights_cost(const struct graph *graph)
{
    uint64_t rows = (uint64_t)graph->vertices + 1;
    return {arcs_of(graph) * sizeof(double) + rows * sizeof(uint32_t) + ARRAYS_SLACK_BYTES,
            (graph->edges + 2 * rows) * sizeof(double) + primitive_scratch_bytes(rows)};
}

struct pull_weights pull_weights_build(struct gpu_stream *stream, const struct graph *graph,
                                       const struct pull_csr *pull, const double *weights,
                                       struct arrays *kept)
{
    uint64_t rows = (uint64_t)pull->vertices + 1;
    double *probabilities = arrays_add<double>(stream, kept, pull->arcs);
    uint32_t *out_degrees = arrays_add<uint32_t>(stream, kept, pull->vertices);
    struct arrays scratch = {};
    double *of_edge = index_copy(stream, &scratch, weights, graph->edges);
    double *totals = arrays_add<double>(stream, &scratch, pull->vertices);
    uint64_t *edge_starts = arrays_add<uint64_t>(stream, &scratch, rows);
    launch_each(stream, count_upward, rows, lists_of(graph), edge_starts);
    exclusive_sum(stream, edge_starts, rows);

    struct edge_weights view = {lists_of(graph), of_edge, edge_starts};
    launch_each(stream, sum_weights, (uint64_t)pull->vertices * WARP_THREADS, view, pull->vertex_at,
                totals, out_degrees);
    launch_each(stream, find_probabilities, pull->arcs, view, *pull, totals, probabilities);
    arrays_free(stream, &scratch);
    return {probabilities, out_degrees};
}
