/* The sorts rise, so a count goes into them as its shortfall from a bound. They are stable, so
 * ties keep the order that the rows had before. */
#include "gpu/triangles/rows.cuh"

#include "gpu/copies.cuh"
#include "gpu/graph/keys.cuh"
#include "gpu/graph/places.cuh"
#include "gpu/sort/primitives.cuh"

static __device__ uint32_t place_of(const struct dag &dag, struct id_places ids, uint32_t vertex)
{
    return map_vertex(ids.place_of, graph_vertex(dag, vertex));
}

static __global__ void sum_at_vertices(struct dag dag, struct id_places ids,
                                       const uint32_t *per_edge, uint64_t *sums, uint32_t *degrees)
{
    uint64_t edge = thread_index();
    if (edge >= dag.edges)
        return;
    uint32_t ends[] = {dag.sources[edge], dag.targets[edge]};
    for (uint32_t end : ends) {
        atomicAdd(&degrees[place_of(dag, ids, end)], 1U);
        if (per_edge[edge])
            atomic_add(&sums[place_of(dag, ids, end)], per_edge[edge]);
    }
}

/* A triangle has two sides at each of its vertices. */
static __global__ void sums_to_shortfalls(uint32_t vertices, uint64_t total, uint64_t *sums,
                                          uint32_t *numbers)
{
    uint64_t vertex = thread_index();
    if (vertex >= vertices)
        return;
    sums[vertex] = total - sums[vertex] / 2;
    numbers[vertex] = (uint32_t)vertex;
}

static __global__ void finish_vertex_rows(uint64_t count, uint64_t total, struct id_places ids,
                                          uint32_t *numbers, const uint32_t *degrees,
                                          uint64_t *shortfalls, double *clustering)
{
    uint64_t row = thread_index();
    if (row >= count)
        return;
    shortfalls[row] = total - shortfalls[row];
    clustering[row] = clustering_of(shortfalls[row], degrees[numbers[row]]);
    numbers[row] = map_vertex(ids.vertex_at, numbers[row]);
}

void rows_of_vertices(struct gpu_stream *stream, const struct dag *dag, struct id_places ids,
                      const uint32_t *per_edge, uint64_t total, struct chunk *rows)
{
    struct arrays scratch = {};
    double_array<uint64_t> keys = double_array_add<uint64_t>(stream, &scratch, dag->vertices);
    double_array<uint32_t> numbers = double_array_add<uint32_t>(stream, &scratch, dag->vertices);
    uint32_t *degrees = arrays_add_zeroed<uint32_t>(stream, &scratch, dag->vertices);
    stream_zero(stream, keys.current, dag->vertices * sizeof(uint64_t));
    launch_each(stream, sum_at_vertices, dag->edges, *dag, ids, per_edge, keys.current, degrees);
    launch_each(stream, sums_to_shortfalls, dag->vertices, dag->vertices, total, keys.current,
                numbers.current);
    sort_pairs(stream, &keys, &numbers, dag->vertices, bits_for(total));
    if (!stream->failed) {
        uint64_t *triangles = keys.current + rows->first;
        uint32_t *vertices = numbers.current + rows->first;
        launch_each(stream, finish_vertex_rows, rows->count, rows->count, total, ids, vertices,
                    degrees, triangles, (double *)keys.spare);
        download_column(stream, rows, VERTEX_COLUMN, vertices);
        download_column(stream, rows, VERTEX_TRIANGLES_COLUMN, triangles);
        download_column(stream, rows, CLUSTERING_COLUMN, (double *)keys.spare);
    }
    arrays_free(stream, &scratch);
}

/* An edge has fewer triangles than the graph has vertices. */
static __global__ void make_edge_keys(struct dag dag, struct id_places ids,
                                      const uint32_t *per_edge, int bits, uint64_t *ends,
                                      uint32_t *shortfalls)
{
    uint64_t edge = thread_index();
    if (edge >= dag.edges)
        return;
    uint32_t a = place_of(dag, ids, dag.sources[edge]), b = place_of(dag, ids, dag.targets[edge]);
    ends[edge] = arc_key(smaller(a, b), larger(a, b), bits);
    shortfalls[edge] = dag.vertices - per_edge[edge];
}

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

void rows_of_edges(struct gpu_stream *stream, const struct adjacency *graph, const struct dag *dag,
                   struct id_places ids, const uint32_t *per_edge, struct chunk *rows)
{
    int bits = vertex_bits(dag->vertices);
    struct arrays scratch = {};
    double_array<uint64_t> ends = double_array_add<uint64_t>(stream, &scratch, dag->edges);
    double_array<uint32_t> keys = double_array_add<uint32_t>(stream, &scratch, dag->edges);
    launch_each(stream, make_edge_keys, dag->edges, *dag, ids, per_edge, bits, ends.current,
                keys.current);
    sort_pairs(stream, &ends, &keys, dag->edges, 2 * bits);
    stream_wait(stream);
    sort_pairs(stream, &keys, &ends, dag->edges, bits_for(dag->vertices));
    if (!stream->failed) {
        uint32_t *triangles = keys.current + rows->first;
        uint32_t *sources = (uint32_t *)ends.spare, *targets = sources + rows->count;
        launch_each(stream, finish_edge_rows, rows->count, *graph, ids, rows->count, bits,
                    ends.current + rows->first, triangles, sources, targets);
        download_column(stream, rows, SOURCE_COLUMN, sources);
        download_column(stream, rows, TARGET_COLUMN, targets);
        download_column(stream, rows, EDGE_TRIANGLES_COLUMN, triangles);
    }
    arrays_free(stream, &scratch);
}

uint64_t rows_scratch_bytes(const struct graph *graph, enum triangle_detail per)
{
    uint64_t count = per == PER_VERTEX ? graph->vertices : graph->edges;
    uint64_t degrees = per == PER_VERTEX ? count * sizeof(uint32_t) : 0;
    return 2 * count * (sizeof(uint64_t) + sizeof(uint32_t)) + degrees +
           primitive_scratch_bytes(count);
}
