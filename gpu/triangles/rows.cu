/* The sorts rise, so a count goes into them as its shortfall from a bound. Rows are sorted first by
 * what breaks their ties, and keep that order in the second sort. */
#include "gpu/triangles/rows.cuh"

#include "gpu/copies.cuh"
#include "gpu/graph/keys.cuh"
#include "gpu/graph/places.cuh"
#include "gpu/sort/primitives.cuh"

enum {
    /* Counts are dealt into groups of at most about this many... */
    GROUP_ROWS = 128,
    /* ...and into so many for each row that is wanted, so that few groups hold two of those. */
    GROUPS_PER_WANTED = 4,
    /* With smaller groups than this, it is as quick to sort every row. */
    LEAST_GROUP_ROWS = 4,
};

template <class Count> struct counts {
    const Count *of;
    uint64_t length;
    Count most;
};

template <class Count>
static __global__ void find_best_of_groups(struct counts<Count> counts, uint64_t groups,
                                           Count *shortfalls)
{
    if (thread_index() >= groups)
        return;
    Count best = 0;
    for (uint64_t i = thread_index(); i < counts.length; i += groups)
        best = larger(best, counts.of[i]);
    shortfalls[thread_index()] = counts.most - best;
}

/* A shortfall that none of the first `wanted` rows exceeds, since that many groups have a row as
 * good. NULL if there is no use in one. */
template <class Count>
static const Count *find_cutoff(struct gpu_stream *stream, struct counts<Count> counts,
                                uint64_t wanted, struct arrays *scratch)
{
    uint64_t groups = larger(counts.length / GROUP_ROWS, wanted * GROUPS_PER_WANTED);
    if (groups * LEAST_GROUP_ROWS > counts.length)
        return NULL;
    double_array<Count> best = double_array_add<Count>(stream, scratch, groups);
    launch_each(stream, find_best_of_groups<Count>, groups, counts, groups, best.current);
    sort_keys(stream, &best, groups, bits_for(counts.most));
    return stream->failed ? NULL : best.current + wanted - 1;
}

template <class Count, class Tie> struct ranking {
    double_array<Count> shortfalls;
    double_array<Tie> ties;
};

/* `length` starts at 0. Without a cutoff every row is kept, and it is not used. */
template <class Count, class Tie, class TieOf>
static __global__ void keep_rows(struct counts<Count> counts, const Count *cutoff, TieOf tie_of,
                                 struct ranking<Count, Tie> kept, uint64_t *length)
{
    for (uint64_t i = thread_index(); i < counts.length; i += (uint64_t)gridDim.x * blockDim.x) {
        Count shortfall = counts.most - counts.of[i];
        if (cutoff && shortfall > *cutoff)
            continue;
        uint64_t row = cutoff ? atomic_add(length, 1) : i;
        kept.shortfalls.current[row] = shortfall;
        kept.ties.current[row] = tie_of(i);
    }
}

/* Puts at least the first `wanted` rows in order, of which there must be some. */
template <class Tie, class Count, class TieOf>
static struct ranking<Count, Tie> rank_rows(struct gpu_stream *stream, struct counts<Count> counts,
                                            TieOf tie_of, int tie_bits, uint64_t wanted,
                                            struct arrays *arrays) {
    struct ranking<Count, Tie> ranked = {
    };
    ranked.shortfalls.current = arrays_add<Count>(stream, arrays, counts.length);
    ranked.ties = double_array_add<Tie>(stream, arrays, counts.length);
    struct arrays scratch = {};
    const Count *cutoff = find_cutoff(stream, counts, wanted, &scratch);
    uint64_t *counter = arrays_add_zeroed<uint64_t>(stream, &scratch, 1);
    launch_strided(stream, keep_rows<Count, Tie, TieOf>, counts.length, counts, cutoff, tie_of,
                   ranked, counter);
    uint64_t length = cutoff ? stream_read(stream, counter) : counts.length;
    arrays_free(stream, &scratch);

    ranked.shortfalls.spare = arrays_add<Count>(stream, arrays, length);
    sort_pairs(stream, &ranked.ties, &ranked.shortfalls, length, tie_bits);
    stream_wait(stream);
    sort_pairs(stream, &ranked.shortfalls, &ranked.ties, length, bits_for(counts.most));
    return ranked;
}

struct place_of_vertex {
    struct dag dag;
    struct id_places ids;

    __device__ uint32_t operator()(uint64_t vertex) const
    {
        return map_vertex(ids.place_of, graph_vertex(dag, (uint32_t)vertex));
    }
};

/* By the graph's own numbers. */
static __global__ void count_neighbours(struct dag dag, uint32_t *degrees)
{
    uint64_t i = thread_index();
    if (i < dag.vertices)
        atomicAdd(&degrees[graph_vertex(dag, (uint32_t)i)], successors(dag, (uint32_t)i).length);
    if (i < dag.edges)
        atomicAdd(&degrees[graph_vertex(dag, dag.targets[i])], 1U);
}

/* `degrees` is NULL if the graph's lists give them. */
static __global__ void finish_vertex_rows(struct adjacency graph, const uint32_t *degrees,
                                          struct id_places ids, uint64_t count, uint64_t total,
                                          uint32_t *places, uint64_t *shortfalls,
                                          double *clustering)
{
    uint64_t row = thread_index();
    if (row >= count)
        return;
    uint32_t vertex = places[row] = map_vertex(ids.vertex_at, places[row]);
    shortfalls[row] = total - shortfalls[row];
    clustering[row] = clustering_of(shortfalls[row], degrees ? degrees[vertex]
                                                             : neighbours_of(graph, vertex).length);
}

void rows_of_vertices(struct gpu_stream *stream, const struct adjacency *graph,
                      const struct dag *dag, struct id_places ids, const uint64_t *per_vertex,
                      uint64_t total, struct chunk *rows)
{
    if (!rows->count)
        return;
    struct arrays scratch = {};
    auto ranked = rank_rows<uint32_t>(stream, counts<uint64_t>{per_vertex, dag->vertices, total},
                                      place_of_vertex{*dag, ids}, vertex_bits(dag->vertices),
                                      rows->first + rows->count, &scratch);
    uint32_t *degrees = NULL;
    if (graph->directed) {
        degrees = arrays_add_zeroed<uint32_t>(stream, &scratch, dag->vertices);
        launch_each(stream, count_neighbours, larger<uint64_t>(dag->vertices, dag->edges), *dag,
                    degrees);
    }
    if (!stream->failed) {
        uint64_t *triangles = ranked.shortfalls.current + rows->first;
        uint32_t *vertices = ranked.ties.current + rows->first;
        double *clustering = (double *)ranked.shortfalls.spare;
        launch_each(stream, finish_vertex_rows, rows->count, *graph, degrees, ids, rows->count,
                    total, vertices, triangles, clustering);
        download_column(stream, rows, VERTEX_COLUMN, vertices);
        download_column(stream, rows, VERTEX_TRIANGLES_COLUMN, triangles);
        download_column(stream, rows, CLUSTERING_COLUMN, clustering);
    }
    arrays_free(stream, &scratch);
}

struct places_of_ends {
    struct place_of_vertex place_of;
    int bits;

    __device__ uint64_t operator()(uint64_t edge) const
    {
        uint32_t a = place_of(place_of.dag.sources[edge]), b = place_of(place_of.dag.targets[edge]);
        return arc_key(smaller(a, b), larger(a, b), bits);
    }
};

static __global__ void finish_edge_rows(struct adjacency graph, struct id_places ids,
                                        uint64_t count, int bits, const uint64_t *ends,
                                        uint32_t *shortfalls, uint32_t *sources, uint32_t *targets)
{
    uint64_t row = thread_index();
    if (row >= count)
        return;
    uint32_t low = map_vertex(ids.vertex_at, key_row(ends[row], bits));
    uint32_t high = map_vertex(ids.vertex_at, key_column(ends[row], bits));
    bool reversed = graph.directed && !has_arc(graph, low, high);
    sources[row] = reversed ? high : low;
    targets[row] = reversed ? low : high;
    shortfalls[row] = graph.vertices - shortfalls[row];
}

/* An edge has fewer triangles than the graph has vertices. */
void rows_of_edges(struct gpu_stream *stream, const struct adjacency *graph, const struct dag *dag,
                   struct id_places ids, const uint32_t *per_edge, struct chunk *rows)
{
    if (!rows->count)
        return;
    int bits = vertex_bits(dag->vertices);
    struct arrays scratch = {};
    auto ranked = rank_rows<uint64_t>(stream, counts<uint32_t>{per_edge, dag->edges, dag->vertices},
                                      places_of_ends{{*dag, ids}, bits}, 2 * bits,
                                      rows->first + rows->count, &scratch);
    if (!stream->failed) {
        uint32_t *triangles = ranked.shortfalls.current + rows->first;
        uint32_t *sources = (uint32_t *)ranked.ties.spare, *targets = sources + rows->count;
        launch_each(stream, finish_edge_rows, rows->count, *graph, ids, rows->count, bits,
                    ranked.ties.current + rows->first, triangles, sources, targets);
        download_column(stream, rows, SOURCE_COLUMN, sources);
        download_column(stream, rows, TARGET_COLUMN, targets);
        download_column(stream, rows, EDGE_TRIANGLES_COLUMN, triangles);
    }
    arrays_free(stream, &scratch);
}

/* The groups fit in the room of the spare shortfalls, which come later. */
uint64_t rows_scratch_bytes(const struct graph *graph, enum triangle_detail per)
{
    uint64_t count = per == PER_VERTEX ? graph->vertices : graph->edges;
    uint64_t degrees = per == PER_VERTEX && graph->directed ? count * sizeof(uint32_t) : 0;
    return 2 * count * (sizeof(uint64_t) + sizeof(uint32_t)) + degrees +
           primitive_scratch_bytes(count);
}
