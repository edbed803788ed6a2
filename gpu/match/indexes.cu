/* A list of the ordered CSR is the vertex's list in the dag, followed by the sources of the edges
 * into it. */
#include "gpu/match/indexes.cuh"

#include "gpu/graph/keys.cuh"
#include "gpu/sort/primitives.cuh"

/* These come in order of source, so a stable sort by the target's bits alone will do. */
static __global__ void make_edge_keys(struct dag dag, int bits, uint64_t *keys)
{
    uint64_t edge = thread_index();
    if (edge < dag.edges)
        keys[edge] = arc_key(dag.sources[edge], dag.targets[edge], bits);
}

static __global__ void reverse_keys(uint64_t count, int bits, uint64_t *keys)
{
    uint64_t i = thread_index();
    if (i < count)
        keys[i] = arc_key(key_column(keys[i], bits), key_row(keys[i], bits), bits);
}

/* `offsets` holds those of the incoming edges alone. */
static __global__ void fill_lists(struct dag dag, const uint64_t *incoming, int bits,
                                  const uint64_t *offsets, uint32_t *neighbours)
{
    uint64_t i = thread_index();
    if (i >= dag.edges)
        return;
    neighbours[offsets[dag.sources[i]] + i] = dag.targets[i];
    neighbours[dag.offsets[key_row(incoming[i], bits) + 1] + i] = key_column(incoming[i], bits);
}

static __global__ void finish_vertices(struct dag dag, uint64_t *offsets, uint32_t *number_of)
{
    uint64_t vertex = thread_index();
    if (vertex <= dag.vertices)
        offsets[vertex] += dag.offsets[vertex];
    if (vertex < dag.vertices)
        number_of[dag.vertex_at[vertex]] = (uint32_t)vertex;
}

static __global__ void find_directions(struct adjacency graph, struct ordered_csr csr,
                                       uint64_t entries, uint8_t *directions)
{
    uint64_t i = thread_index();
    if (i >= entries)
        return;
    uint32_t from = csr.vertex_at[row_of(csr.offsets, csr.vertices, i)];
    uint32_t to = csr.vertex_at[csr.neighbours[i]];
    directions[i] =
        (has_arc(graph, from, to) ? ARC_OUT : 0) | (has_arc(graph, to, from) ? ARC_IN : 0);
}

static struct index_cost ordered_csr_cost(const struct graph *graph)
{
    uint64_t entry_bytes = sizeof(uint32_t) + graph->directed;
    return {((uint64_t)graph->vertices + 1) * (sizeof(uint64_t) + sizeof(uint32_t)) +
                2 * graph->edges * entry_bytes + ARRAYS_SLACK_BYTES,
            2 * graph->edges * sizeof(uint64_t) + primitive_scratch_bytes(graph->edges)};
}

static struct ordered_csr ordered_csr_build(struct gpu_stream *stream, const struct graph *graph,
                                            const struct dag *dag, struct arrays *kept)
{
    uint64_t rows = (uint64_t)dag->vertices + 1, entries = 2 * dag->edges;
    uint64_t *offsets = arrays_add<uint64_t>(stream, kept, rows);
    uint32_t *neighbours = arrays_add<uint32_t>(stream, kept, entries + SECTOR_IDS);
    uint32_t *number_of = arrays_add<uint32_t>(stream, kept, dag->vertices);
    uint8_t *directions = graph->directed ? arrays_add<uint8_t>(stream, kept, entries) : NULL;
    struct ordered_csr csr = {offsets,   neighbours,     directions,
                              number_of, dag->vertex_at, dag->vertices};

    int bits = vertex_bits(dag->vertices);
    struct arrays scratch = {};
    double_array<uint64_t> keys = double_array_add<uint64_t>(stream, &scratch, dag->edges);
    launch_each(stream, make_edge_keys, dag->edges, *dag, bits, keys.current);
    sort_keys(stream, &keys, dag->edges, bits);
    launch_each(stream, reverse_keys, dag->edges, dag->edges, bits, keys.current);
    offsets_from_keys(stream, keys.current, dag->edges, bits, 0, rows, 0, offsets);
    launch_each(stream, fill_lists, dag->edges, *dag, keys.current, bits, offsets, neighbours);
    launch_each(stream, finish_vertices, rows, *dag, offsets, number_of);
    if (directions)
        launch_each(stream, find_directions, entries, lists_of(graph), csr, entries, directions);
    arrays_free(stream, &scratch);
    return csr;
}

static __global__ void fill_hub_rows(struct dag dag, struct hub_rows hubs, uint32_t *words)
{
    uint64_t edge = thread_index();
    if (edge >= dag.edges)
        return;
    uint32_t ends[] = {dag.sources[edge], dag.targets[edge]};
    for (int i = 0; i < 2; i++)
        if (ends[i] < hubs.count && ends[1 - i] / 32 < hubs.row_words)
            atomicOr(&words[(uint64_t)ends[i] * hubs.row_words + ends[1 - i] / 32],
                     1U << ends[1 - i] % 32);
}

static struct hub_rows hub_rows_build(struct gpu_stream *stream, const struct dag *dag,
                                      enum hub_span span, struct arrays *kept)
{
    uint64_t room = dag->edges * stream->tuning->hub_row_bytes / sizeof(uint32_t);
    uint64_t side = smaller<uint64_t>((uint64_t)sqrt(32 * (double)room), LARGEST_HUB_MATRIX);
    uint64_t columns = span == ALL_VERTICES ? dag->vertices : smaller<uint64_t>(dag->heavy, side);
    struct hub_rows hubs = {NULL, 0, (uint32_t)(columns / 32 + 1)};
    hubs.count = (uint32_t)smaller(smaller<uint64_t>(dag->heavy, columns), room / hubs.row_words);
    uint32_t *words =
        arrays_add_zeroed<uint32_t>(stream, kept, (uint64_t)hubs.count * hubs.row_words);
    launch_each(stream, fill_hub_rows, hubs.count ? dag->edges : 0, *dag, hubs, words);
    hubs.words = words;
    return hubs;
}

static __global__ void renumber_labels(struct dag dag, const uint32_t *given, uint32_t labels,
                                       int bits, uint32_t *renumbered, uint64_t *keys)
{
    uint64_t vertex = thread_index();
    if (vertex >= dag.vertices)
        return;
    renumbered[vertex] = given[dag.vertex_at[vertex]];
    keys[vertex] = arc_key(smaller(renumbered[vertex], labels), (uint32_t)vertex, bits);
}

static struct index_cost labels_cost(const struct graph *graph, const struct labels *labels)
{
    uint64_t vertices = graph->vertices;
    return {2 * vertices * sizeof(uint32_t) + ((uint64_t)labels->count + 1) * sizeof(uint64_t) +
                ARRAYS_SLACK_BYTES,
            2 * vertices * sizeof(uint64_t) + primitive_scratch_bytes(vertices)};
}

static struct ordered_labels labels_build(struct gpu_stream *stream, const struct dag *dag,
                                          const struct labels *labels, struct arrays *kept)
{
    uint32_t *of_vertex = arrays_add<uint32_t>(stream, kept, dag->vertices);
    uint32_t *members = arrays_add<uint32_t>(stream, kept, dag->vertices);
    uint64_t *starts = arrays_add<uint64_t>(stream, kept, (uint64_t)labels->count + 1);
    struct arrays scratch = {};
    double_array<uint64_t> keys = double_array_add<uint64_t>(stream, &scratch, dag->vertices);
    index_upload(stream, members, labels->of_vertex, dag->vertices * sizeof *members);

    int bits = vertex_bits(dag->vertices);
    launch_each(stream, renumber_labels, dag->vertices, *dag, members, labels->count, bits,
                of_vertex, keys.current);
    sort_keys(stream, &keys, dag->vertices, bits + bits_for(labels->count));
    unpack_keys(stream, keys.current, dag->vertices, bits, NULL, members);
    offsets_from_keys(stream, keys.current, dag->vertices, bits, 0, (uint64_t)labels->count + 1, 0,
                      starts);
    arrays_free(stream, &scratch);
    return {of_vertex, starts, members};
}

static const struct index_type ordered_index = {"degree-ordered CSR"};
static const struct index_type ordered_labels_index = {"degree-ordered labels"};
static const struct index_type hub_rows_index = {"hub rows"};

struct needed_indexes {
    bool csr, hub_rows, labels;
    enum hub_span span;
};

static struct needed_indexes indexes_for(const struct match_query *query)
{
    const uint32_t from_dag_alone =
        1 << SUM_EDGE_TRIANGLES | 1 << SUM_DIAMONDS | 1 << SUM_BOOKS | 1 << SUM_CLIQUES;
    struct summation_query summation = query->plan->summation;
    if (query->plan->formula)
        return {(summation.sums & ~from_dag_alone) != 0,
                asks_for(summation, SUM_CLIQUES) && !is_triad(&summation),
                summation.roles.has_labels && query->labels, HUBS_ONLY};
    return {true, true, search_needs_of(query).labels, ALL_VERTICES};
}

struct index_cost match_indexes_cost(const struct tuning *tuning, const struct graph *graph,
                                     const struct match_query *query)
{
    struct needed_indexes needed = indexes_for(query);
    struct index_cost total = {};
    add_unless_built(&total, graph, &dag_index, ORIENT_DEGREE, dag_cost(graph));
    if (needed.csr)
        add_unless_built(&total, graph, &ordered_index, 0, ordered_csr_cost(graph));
    if (needed.hub_rows)
        add_unless_built(&total, graph, &hub_rows_index, needed.span,
                         {graph->edges * tuning->hub_row_bytes + ARRAYS_SLACK_BYTES});
    if (needed.labels)
        add_unless_built(&total, graph, &ordered_labels_index, 0,
                         labels_cost(graph, query->labels));
    return total;
}

struct match_indexes match_indexes_get(struct gpu_stream *stream, struct graph *graph,
                                       const struct match_query *query)
{
    struct needed_indexes needed = indexes_for(query);
    struct match_indexes indexes = {};
    const struct dag *dag = &indexes.dag;
    indexes.dag =
        gpu_index_view(stream, graph, &dag_index, ORIENT_DEGREE, [&](struct arrays *kept) {
            return dag_build(stream, graph, ORIENT_DEGREE, kept);
        });
    if (needed.csr)
        indexes.csr = gpu_index_view(stream, graph, &ordered_index, 0, [&](struct arrays *kept) {
            return ordered_csr_build(stream, graph, dag, kept);
        });
    if (needed.hub_rows)
        indexes.hubs =
            gpu_index_view(stream, graph, &hub_rows_index, needed.span, [&](struct arrays *kept) {
                return hub_rows_build(stream, dag, needed.span, kept);
            });
    if (needed.labels)
        indexes.labels =
            gpu_index_view(stream, graph, &ordered_labels_index, 0, [&](struct arrays *kept) {
                return labels_build(stream, dag, query->labels, kept);
            });
    return indexes;
}
