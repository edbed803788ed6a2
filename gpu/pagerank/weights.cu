/* A vertex is stale if the weights that leave it have changed, and in a new index all are. Only the
 * arcs from stale vertices get new probabilities. Their total is summed afresh, in an order that
 * their list fixes, so no probability depends on the graph's history. */
#include "gpu/pagerank/weights.cuh"

#include "gpu/sort/primitives.cuh"
#include "gpu/update/since.cuh"

extern "C" {
#include "graph/property.h"
}

/* A warp takes a stretch of this many arcs from one list, so that many share a hub. */
enum { STRETCH_ARCS = 8 * WARP_THREADS };

/* One for each arc or, undirected, for each arc that leads upwards. */
struct edge_weights {
    struct adjacency graph;
    double *of_edge;
    const uint64_t *edge_starts; /* By lower end. */
};

static __global__ void count_upward(struct adjacency graph, uint64_t *counts)
{
    uint64_t vertex = thread_index();
    if (vertex > graph.vertices)
        return;
    struct span list = neighbours_if_any(graph, (uint32_t)vertex);
    counts[vertex] = list.length - (graph.directed ? 0 : span_below(list, (uint32_t)vertex).length);
}

/* Where the edge's weight is, or would be. */
static __device__ uint64_t edge_position(const struct edge_weights &weights, uint32_t low,
                                         uint32_t high)
{
    struct span list = neighbours_of(weights.graph, low);
    return weights.edge_starts[low + 1] - (list.length - count_below(list.ids, list.length, high));
}

/* Of the arc to list.ids[i], where `list` is that of `from`. */
static __device__ double weight_of(const struct edge_weights &weights, uint32_t from,
                                   struct span list, uint32_t i)
{
    return weights.of_edge[weights.graph.directed || from < list.ids[i]
                               ? weights.edge_starts[from + 1] - (list.length - i)
                               : edge_position(weights, list.ids[i], from)];
}

/* ---- The probabilities of the stale vertices' arcs */

struct stretches {
    const uint64_t *starts; /* [vertices + 1]: a stale vertex's first. */
    uint64_t count;
    double *sums, *totals; /* By stretch, and by vertex. */
};

struct stretch {
    uint32_t vertex, first, end;
    struct span list;
};

static __device__ struct stretch stretch_of_warp(const struct adjacency &graph,
                                                 const struct stretches &all)
{
    uint64_t index = thread_index() / WARP_THREADS;
    if (index >= all.count)
        return {};
    uint32_t vertex = row_of(all.starts, graph.vertices, index);
    uint32_t first = (uint32_t)(index - all.starts[vertex]) * STRETCH_ARCS;
    struct span list = neighbours_of(graph, vertex);
    return {vertex, first, smaller<uint32_t>(first + STRETCH_ARCS, list.length), list};
}

/* `counts` comes with anything but 0 for each stale vertex. */
static __global__ void count_stretches(struct adjacency graph, const uint32_t *number_of,
                                       uint64_t *counts, uint32_t *out_degrees)
{
    uint64_t vertex = thread_index();
    if (vertex < graph.vertices && counts[vertex]) {
        counts[vertex] = divide_up(neighbours_of(graph, (uint32_t)vertex).length, STRETCH_ARCS);
        out_degrees[number_of[vertex]] = 0;
    }
}

static __global__ void sum_stretches(struct edge_weights weights, struct stretches all)
{
    struct stretch stretch = stretch_of_warp(weights.graph, all);
    double sum = 0;
    for (uint32_t i = stretch.first + warp_lane(); i < stretch.end; i += WARP_THREADS)
        sum += weight_of(weights, stretch.vertex, stretch.list, i);
    sum = lanes_sum(sum, WARP_THREADS);
    if (stretch.end && warp_lane() == 0)
        all.sums[thread_index() / WARP_THREADS] = sum;
}

static __global__ void total_stretches(struct stretches all, uint32_t vertices,
                                       const uint32_t *number_of, uint32_t *out_degrees)
{
    uint64_t vertex = thread_index();
    if (vertex >= vertices || all.starts[vertex] == all.starts[vertex + 1])
        return;
    double total = 0;
#pragma unroll 8
    for (uint64_t i = all.starts[vertex], end = all.starts[vertex + 1]; i < end; i++)
        total += all.sums[i];
    all.totals[vertex] = total;
    out_degrees[number_of[vertex]] = total > 0;
}

static __global__ void divide_stretches(struct edge_weights weights, struct stretches all,
                                        const __grid_constant__ struct pull_csr pull,
                                        double *probabilities)
{
    struct stretch stretch = stretch_of_warp(weights.graph, all);
    for (uint32_t i = stretch.first + warp_lane(); i < stretch.end; i += WARP_THREADS) {
        double weight = weight_of(weights, stretch.vertex, stretch.list, i);
        probabilities[pull_position(pull, pull.number_of[stretch.list.ids[i]],
                                    pull.number_of[stretch.vertex])] =
            weight > 0 ? weight / all.totals[stretch.vertex] : 0;
    }
}

/* Takes `is_stale`, which has [vertices + 1], as scratch. */
static void renew_stale(struct gpu_stream *stream, const struct edge_weights &weights,
                        const struct pull_csr *pull, uint64_t *is_stale, double *probabilities,
                        uint32_t *out_degrees)
{
    uint32_t vertices = pull->vertices;
    launch_each(stream, count_stretches, vertices, weights.graph, pull->number_of, is_stale,
                out_degrees);
    exclusive_sum(stream, is_stale, (uint64_t)vertices + 1);
    struct arrays scratch = {};
    struct stretches all = {is_stale,
                            stream->failed ? 0 : stream_read(stream, is_stale + vertices)};
    all.sums = arrays_add<double>(stream, &scratch, all.count);
    all.totals = arrays_add<double>(stream, &scratch, vertices);
    launch_each(stream, sum_stretches, all.count * WARP_THREADS, weights, all);
    launch_each(stream, total_stretches, vertices, all, vertices, pull->number_of, out_degrees);
    stream_wait(stream);
    launch_each(stream, divide_stretches, all.count * WARP_THREADS, weights, all, *pull,
                probabilities);
    arrays_free(stream, &scratch);
}

/* ---- From an earlier version's index */

static __global__ void place_edges(struct edge_weights weights, struct changes edges,
                                   uint64_t *positions, uint64_t *is_stale)
{
    if (thread_index() >= edges.count)
        return;
    uint32_t i = (uint32_t)thread_index();
    positions[i] = edge_position(weights, change_source(edges, i), change_target(edges, i));
    is_stale[change_source(edges, i)] = true;
    if (!weights.graph.directed)
        is_stale[change_target(edges, i)] = true;
}

static __global__ void set_weights(struct changes edges, const uint64_t *positions,
                                   const double *given, double *of_edge)
{
    uint64_t i = thread_index();
    if (i < edges.count && !change_deletes(edges, (uint32_t)i))
        of_edge[positions[i]] = given[i];
}

/* The host's weight for each of the changes. That of a deleted edge means nothing. */
static double *fetch_weights(struct gpu_stream *stream, const struct changes &edges,
                             const struct pagerank_query *query, struct arrays *scratch)
{
    struct control *control = stream->base.control;
    if (stream->failed)
        return NULL;
    struct overlay *wanted = overlay_new(edges.count, query->host_memory, stream->err);
    if (!wanted) {
        stream_fail(stream);
        return NULL;
    }
    index_download(stream, wanted->keys, edges.arcs, edges.count * sizeof *edges.arcs);
    if (!stream->failed &&
        !overlay_look_up(query->weight_column->layers, wanted, control, stream->err))
        stream_fail(stream);
    double *given = index_copy(stream, scratch, (const double *)wanted->values, edges.count);
    overlay_free(wanted);
    return given;
}

static void carry_weights(struct gpu_stream *stream, const struct edge_weights &weights,
                          const double *earlier, uint64_t length, const struct changes &edges,
                          const struct pagerank_query *query, uint64_t *is_stale)
{
    struct arrays scratch = {};
    uint64_t *positions = arrays_add<uint64_t>(stream, &scratch, edges.count);
    const double *given = fetch_weights(stream, edges, query, &scratch);
    launch_each(stream, place_edges, edges.count, weights, edges, positions, is_stale);
    splice_items<double>(stream, edges, {earlier, weights.of_edge, length, positions});
    launch_each(stream, set_weights, edges.count, edges, positions, given, weights.of_edge);
    arrays_free(stream, &scratch);
}

static __global__ void place_arcs(const __grid_constant__ struct pull_csr pull, struct changes arcs,
                                  uint64_t *positions)
{
    uint64_t i = thread_index();
    if (i < arcs.count)
        positions[i] =
            pull_position(pull, change_source(arcs, (uint32_t)i), change_target(arcs, (uint32_t)i));
}

/* Those of the stale vertices are left wrong. */
static void carry_probabilities(struct gpu_stream *stream, const struct adjacency &graph,
                                const struct pull_csr *pull, const struct pull_weights *earlier,
                                const struct changes &edges, double *probabilities,
                                uint32_t *out_degrees)
{
    struct arrays scratch = {};
    struct changes arcs = changes_to_in_arcs(stream, graph, edges, pull->number_of, &scratch);
    uint64_t *positions = arrays_add<uint64_t>(stream, &scratch, arcs.count);
    launch_each(stream, place_arcs, arcs.count, *pull, arcs, positions);
    splice_items<double>(stream, arcs,
                         {earlier->probabilities, probabilities, pull->arcs, positions});
    stream_zero(stream, out_degrees, pull->vertices * sizeof *out_degrees);
    stream_copy(stream, out_degrees, earlier->out_degrees, earlier->vertices * sizeof *out_degrees);
    arrays_free(stream, &scratch);
}

struct index_cost pull_weights_cost(const struct graph *graph)
{
    uint64_t rows = (uint64_t)graph->vertices + 1, arcs = graph->edges << !graph->directed;
    uint64_t renewing = (2 * rows + arcs / STRETCH_ARCS) * sizeof(double);
    return {(arcs + graph->edges) * sizeof(double) + rows * sizeof(uint32_t) + ARRAYS_SLACK_BYTES,
            2 * rows * sizeof(uint64_t) + primitive_scratch_bytes(rows) +
                larger(renewing, changes_since_bytes(logged_edges(graph)))};
}

struct pull_weights pull_weights_build(struct gpu_stream *stream, const struct graph *graph,
                                       const struct pull_csr *pull,
                                       const struct pagerank_query *query,
                                       const struct inherited &earlier, struct arrays *kept)
{
    const struct adjacency &lists = lists_of(graph);
    uint64_t rows = (uint64_t)pull->vertices + 1;
    double *probabilities = arrays_add<double>(stream, kept, pull->arcs);
    double *of_edge = arrays_add<double>(stream, kept, graph->edges);
    uint32_t *out_degrees = arrays_add<uint32_t>(stream, kept, pull->vertices);
    struct arrays scratch = {}, changed = {};
    uint64_t *edge_starts = arrays_add<uint64_t>(stream, &scratch, rows);
    uint64_t *is_stale = arrays_add<uint64_t>(stream, &scratch, rows);
    launch_each(stream, count_upward, rows, lists, edge_starts);
    exclusive_sum(stream, edge_starts, rows);
    struct edge_weights weights = {lists, of_edge, edge_starts};

    const struct pull_weights *old =
        query->weight_column ? inherited_view<struct pull_weights>(earlier) : NULL;
    bool has_same_order = old && old->ordering == pull->ordering;
    stream_fill(stream, is_stale, !has_same_order, rows * sizeof *is_stale);
    if (old) {
        struct changes edges = changes_since(stream, lists, earlier.log, &changed);
        carry_weights(stream, weights, old->of_edge, graph->edges, edges, query, is_stale);
        if (has_same_order)
            carry_probabilities(stream, lists, pull, old, edges, probabilities, out_degrees);
        arrays_free(stream, &changed);
    } else if (!stream->failed) {
        const double *flat = pagerank_weights(query, stream->base.control, stream->err);
        if (!flat)
            stream_fail(stream);
        index_upload(stream, of_edge, flat, graph->edges * sizeof *flat);
    }
    renew_stale(stream, weights, pull, is_stale, probabilities, out_degrees);
    arrays_free(stream, &scratch);
    return {probabilities, out_degrees, of_edge, pull->ordering, pull->vertices};
}
