#include "gpu/pagerank/pull.cuh"

#include "gpu/graph/keys.cuh"
#include "gpu/graph/order.cuh"
#include "gpu/sort/primitives.cuh"
#include "gpu/update/since.cuh"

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

/* A pull CSR's lists while they are written. */
struct pull_draft {
    uint32_t *vertex_at, *number_of, *out_degrees;
    uint64_t *offsets;
    uint32_t *sources;
};

/* The first `ordered` vertices have their places, and the rest keep their own numbers. */
static __global__ void number_vertices(struct adjacency graph, uint32_t ordered,
                                       struct pull_draft draft)
{
    if (thread_index() >= graph.vertices)
        return;
    uint32_t number = (uint32_t)thread_index();
    if (number >= ordered)
        draft.vertex_at[number] = number;
    draft.number_of[draft.vertex_at[number]] = number;
    draft.out_degrees[number] = neighbours_of(graph, draft.vertex_at[number]).length;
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
            larger(numbering_bytes(lists_of(graph)) +
                       larger(order_scratch_bytes(graph->vertices + 1), sorting),
                   changes_since_bytes(logged_edges(graph)))};
}

/* Returns how many vertices are heavy. */
static uint32_t sort_arcs(struct gpu_stream *stream, const struct adjacency &arcs,
                          struct pull_draft draft)
{
    struct arrays scratch = {};
    struct numbered_arcs numbered = number_arcs(stream, arcs, &scratch);
    uint32_t heavy = order_by_degree(stream, numbered, draft.vertex_at);
    launch_each(stream, number_vertices, arcs.vertices, arcs, arcs.vertices, draft);

    int bits = vertex_bits(arcs.vertices);
    double_array<uint64_t> keys = double_array_add<uint64_t>(stream, &scratch, arcs.arcs);
    launch_each(stream, reverse_arcs, arcs.arcs, numbered, draft.number_of, bits, keys.current);
    stream_wait(stream);
    sort_keys(stream, &keys, arcs.arcs, 2 * bits);
    unpack_keys(stream, keys.current, arcs.arcs, bits, NULL, draft.sources);
    offsets_from_keys(stream, keys.current, arcs.arcs, bits, 0, (uint64_t)arcs.vertices + 1, 0,
                      draft.offsets);
    arrays_free(stream, &scratch);
    return heavy;
}

static __global__ void place_changes(const __grid_constant__ struct pull_csr old,
                                     struct changes arcs, uint64_t *positions)
{
    if (thread_index() >= arcs.count)
        return;
    uint32_t i = (uint32_t)thread_index();
    positions[i] =
        pull_position(old, change_source(arcs, i), change_target(arcs, i)) + shift_before(arcs, i);
}

/* A thread for each offset and for each change. */
static __global__ void apply_changes(const __grid_constant__ struct pull_csr old,
                                     struct changes arcs, const uint64_t *positions,
                                     uint32_t vertices, struct pull_draft draft)
{
    uint64_t i = thread_index();
    if (i <= vertices)
        draft.offsets[i] = old.offsets[smaller<uint64_t>(i, old.vertices)] +
                           shift_before(arcs, first_change_from(arcs, (uint32_t)i));
    if (i < arcs.count && change_inserts(arcs, (uint32_t)i))
        draft.sources[positions[i]] = change_target(arcs, (uint32_t)i);
}

static void splice_arcs(struct gpu_stream *stream, const struct adjacency &graph,
                        const struct pull_csr &old, struct edge_log log, struct pull_draft draft)
{
    stream_copy(stream, draft.vertex_at, old.vertex_at, old.vertices * sizeof *old.vertex_at);
    launch_each(stream, number_vertices, graph.vertices, graph, old.vertices, draft);
    struct arrays scratch = {};
    struct changes arcs = changes_to_in_arcs(
        stream, graph, changes_since(stream, graph, log, &scratch), draft.number_of, &scratch);
    uint64_t *positions = arrays_add<uint64_t>(stream, &scratch, arcs.count);
    launch_each(stream, place_changes, arcs.count, old, arcs, positions);
    splice_items<uint32_t>(stream, arcs, {old.sources, draft.sources, graph.arcs, positions});
    launch_each(stream, apply_changes, larger(graph.vertices + 1, arcs.count), old, arcs, positions,
                graph.vertices, draft);
    arrays_free(stream, &scratch);
}

struct pull_csr pull_csr_build(struct gpu_stream *stream, const struct graph *graph,
                               const struct inherited &earlier, struct arrays *kept)
{
    static uint64_t orderings;
    struct adjacency arcs = lists_of(graph);
    struct pull_draft draft = {arrays_add<uint32_t>(stream, kept, arcs.vertices),
                               arrays_add<uint32_t>(stream, kept, arcs.vertices),
                               arrays_add<uint32_t>(stream, kept, arcs.vertices),
                               arrays_add<uint64_t>(stream, kept, (uint64_t)arcs.vertices + 1),
                               arrays_add<uint32_t>(stream, kept, arcs.arcs)};
    struct pull_csr pull = {
        arcs.vertices, 0,        draft.vertex_at, draft.number_of, draft.out_degrees, draft.offsets,
        draft.sources, arcs.arcs};
    const struct pull_csr *old = inherited_view<struct pull_csr>(earlier);
    if (old && old->drift + earlier.log.length <= most_logged_edges(stream->tuning, graph)) {
        splice_arcs(stream, arcs, *old, earlier.log, draft);
        pull.heavy = old->heavy;
        pull.ordering = old->ordering;
        pull.drift = old->drift + earlier.log.length;
    } else {
        pull.heavy = sort_arcs(stream, arcs, draft);
        pull.ordering = __atomic_add_fetch(&orderings, 1, __ATOMIC_RELAXED);
    }
    make_pieces(stream, &pull, kept);
    return pull;
}
