#include "gpu/triangles/dag.cuh"

#include "gpu/graph/keys.cuh"
#include "gpu/graph/order.cuh"
#include "gpu/sort/primitives.cuh"

/* The statistics only steer a choice of kernel, so a sample of the edges will do. */
static const uint64_t SAMPLED_EDGES = 1 << 16;

static __global__ void invert_order(const uint32_t *vertex_at, uint32_t vertices,
                                    uint32_t *number_of)
{
    uint64_t number = thread_index();
    if (number < vertices)
        number_of[vertex_at[number]] = (uint32_t)number;
}

/* A thread for each arc, so that no hub is left to one thread. */
static __global__ void orient_arcs(struct numbered_arcs arcs, const uint32_t *number_of, int bits,
                                   uint64_t *keys, uint64_t *count)
{
    uint64_t arc = thread_index();
    struct edge ends = arc < arcs.graph.arcs ? arc_at(arcs, arc) : edge{};
    uint32_t from = ends.source, to = ends.target;
    bool keep = arcs.graph.directed ? from != to : from > to;
    if (keep && number_of) {
        from = number_of[from];
        to = number_of[to];
    }
    uint64_t place = block_append(count, keep);
    if (keep)
        keys[place] = arc_key(larger(from, to), smaller(from, to), bits);
}

struct sample_totals {
    uint64_t shorter, light_edges, words;
};

static __global__ void sample_edges(struct dag dag, uint64_t samples, struct sample_totals *totals)
{
    uint64_t i = thread_index(), edge = i * dag.edges / samples;
    bool is_light = i < samples && dag.sources[edge] >= dag.heavy;
    bool shares_word = is_light && before_edge(dag, edge).length &&
                       dag.targets[edge - 1] / 32 == dag.targets[edge] / 32;
    warp_add(&totals->shorter, i < samples ? lists_of_edge(dag, edge).shorter.length : 0);
    warp_add(&totals->light_edges, is_light);
    warp_add(&totals->words, is_light && !shares_word);
}

static __global__ void find_longest(struct dag dag, uint64_t *longest)
{
    uint64_t vertex = thread_index();
    uint32_t length =
        warp_max(vertex < dag.vertices ? successors(dag, (uint32_t)vertex).length : 0);
    if (warp_lane() == 0 && length > *longest)
        atomicMax((unsigned long long *)longest, (unsigned long long)length);
}

static void measure(struct gpu_stream *stream, struct dag *dag, struct arrays *scratch)
{
    uint64_t samples = smaller(dag->edges, SAMPLED_EDGES);
    struct sample_totals *totals = arrays_add_zeroed<struct sample_totals>(stream, scratch, 1);
    uint64_t *longest = arrays_add_zeroed<uint64_t>(stream, scratch, 1);
    launch_each(stream, sample_edges, samples, *dag, samples, totals);
    launch_each(stream, find_longest, dag->vertices, *dag, longest);
    struct sample_totals found = stream_read(stream, totals);
    dag->mean_shorter = samples ? (uint32_t)(found.shorter / samples) : 0;
    dag->word_percent = found.light_edges ? (uint32_t)(100 * found.words / found.light_edges) : 100;
    dag->longest = (uint32_t)stream_read(stream, longest);
}

struct index_cost dag_cost(const struct graph *graph)
{
    uint64_t vertices = (uint64_t)graph->vertices + 1;
    uint64_t sorting = vertices * sizeof(uint32_t) + 2 * graph->edges * sizeof(uint64_t) +
                       primitive_scratch_bytes(graph->edges);
    return {vertices * (sizeof(uint64_t) + sizeof(uint32_t)) + 2 * graph->edges * sizeof(uint32_t) +
                ARRAYS_SLACK_BYTES,
            numbering_bytes(lists_of(graph)) +
                larger(sorting, order_scratch_bytes(graph->vertices))};
}

struct dag dag_build(struct gpu_stream *stream, const struct graph *graph,
                     enum triangle_orientation orientation, struct arrays *kept)
{
    struct dag dag = {};
    dag.vertices = dag.heavy = graph->vertices;
    dag.edges = graph->edges;
    /* What is kept is allocated first, so that the scratch leaves no holes below it. */
    uint64_t *offsets = arrays_add<uint64_t>(stream, kept, (uint64_t)dag.vertices + 1);
    uint32_t *sources = arrays_add<uint32_t>(stream, kept, dag.edges);
    uint32_t *targets = arrays_add<uint32_t>(stream, kept, dag.edges);

    struct arrays scratch = {};
    struct numbered_arcs arcs = number_arcs(stream, lists_of(graph), &scratch);
    uint32_t *number_of = NULL;
    if (orientation == ORIENT_DEGREE) {
        uint32_t *vertex_at = arrays_add<uint32_t>(stream, kept, dag.vertices);
        dag.heavy = order_by_degree(stream, arcs, vertex_at);
        dag.vertex_at = vertex_at;
        number_of = arrays_add<uint32_t>(stream, &scratch, dag.vertices);
        launch_each(stream, invert_order, dag.vertices, vertex_at, dag.vertices, number_of);
    }

    int bits = vertex_bits(dag.vertices);
    double_array<uint64_t> keys = double_array_add<uint64_t>(stream, &scratch, dag.edges);
    uint64_t *count = arrays_add_zeroed<uint64_t>(stream, &scratch, 1);
    launch_each(stream, orient_arcs, arcs.graph.arcs, arcs, number_of, bits, keys.current, count);
    stream_wait(stream);
    sort_keys(stream, &keys, dag.edges, 2 * bits);
    if (graph->directed) { /* Opposite arcs have become the same edge. */
        dag.edges = drop_repeats(stream, &keys, dag.edges);
        arrays_shrink(stream, kept, sources, dag.edges * sizeof *sources);
        arrays_shrink(stream, kept, targets, dag.edges * sizeof *targets);
    }
    unpack_keys(stream, keys.current, dag.edges, bits, sources, targets);
    offsets_from_keys(stream, keys.current, dag.edges, bits, 0, (uint64_t)dag.vertices + 1, 0,
                      offsets);
    dag.offsets = offsets;
    dag.sources = sources;
    dag.targets = targets;
    measure(stream, &dag, &scratch);
    arrays_free(stream, &scratch);
    return dag;
}
