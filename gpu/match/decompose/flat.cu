#include "gpu/match/decompose/flat.cuh"

#include "gpu/sort/primitives.cuh"
#include "gpu/stretches.cuh"

enum { THREAD_ENTRIES = 16, WARP_WORDS = 4 };

/* A bit for each entry of the ordered CSR that stays, and the bits in each word of those. A last
 * word stands beyond the entries, so that their end has a rank too. */
static __global__ void mark_entries(struct ordered_csr csr, uint64_t entries,
                                    const uint32_t *labels, uint32_t label, uint32_t directions,
                                    uint32_t *marks, uint64_t *ranks)
{
    uint64_t first = thread_index() / WARP_THREADS * WARP_WORDS;
    bool stays[WARP_WORDS];
#pragma unroll
    for (int i = 0; i < WARP_WORDS; i++) {
        uint64_t entry = (first + i) * WARP_THREADS + warp_lane();
        stays[i] = entry < entries &&
                   (directions == ANY_WAY || directions >> csr.directions[entry] & 1) &&
                   (label == NO_LABEL || labels[csr.neighbours[entry]] == label);
    }
#pragma unroll
    for (uint32_t i = 0; i < WARP_WORDS; i++) {
        uint32_t word = __ballot_sync(WHOLE_WARP, stays[i]);
        if (warp_lane() == i && first + i <= entries / WARP_THREADS) {
            marks[first + i] = word;
            ranks[first + i] = __popc(word);
        }
    }
}

static __device__ uint64_t rank_of(const uint32_t *marks, const uint64_t *ranks, uint64_t entry)
{
    return marks ? ranks[entry / 32] + __popc(marks[entry / 32] & ((1U << entry % 32) - 1)) : entry;
}

static __global__ void keep_marked(const uint32_t *neighbours, uint64_t entries,
                                   const uint32_t *marks, const uint64_t *ranks, uint32_t *ids)
{
    uint64_t first = thread_index() / WARP_THREADS * WARP_WORDS * WARP_THREADS + warp_lane();
#pragma unroll
    for (int i = 0; i < WARP_WORDS; i++) {
        uint64_t entry = first + i * WARP_THREADS;
        if (entry < entries && marks[entry / 32] >> entry % 32 & 1)
            ids[rank_of(marks, ranks, entry)] = neighbours[entry];
    }
}

/* A list of the ordered CSR begins with the dag's. Without marks, the offsets are its own. */
static __global__ void bound_lists(struct dag dag, struct ordered_csr csr, const uint32_t *marks,
                                   const uint64_t *ranks, uint64_t *offsets, uint64_t *middles)
{
    uint64_t vertex = thread_index();
    if (marks && vertex <= dag.vertices)
        offsets[vertex] = rank_of(marks, ranks, csr.offsets[vertex]);
    if (vertex < dag.vertices)
        middles[vertex] =
            rank_of(marks, ranks, csr.offsets[vertex] + successors(dag, (uint32_t)vertex).length);
}

struct split_lists {
    struct node_view view;
    uint64_t entries;
};

static struct split_lists build_lists(struct gpu_stream *stream,
                                      const struct match_indexes &indexes, const struct node *node,
                                      struct arrays *kept)
{
    const struct ordered_csr &csr = indexes.csr;
    uint64_t entries = 2 * indexes.dag.edges, rows = (uint64_t)csr.vertices + 1;
    uint64_t *middles = arrays_add<uint64_t>(stream, kept, rows), *offsets = NULL;
    uint64_t *ranks = NULL, words = entries / WARP_THREADS + 1;
    uint32_t *marks = NULL;
    struct arrays scratch = {};
    struct split_lists lists = {{csr.offsets, middles, csr.neighbours}, entries};
    if (node->directions != ANY_WAY || node->label != NO_LABEL) {
        uint64_t threads = divide_up(words, WARP_WORDS) * WARP_THREADS;
        marks = arrays_add<uint32_t>(stream, &scratch, words);
        ranks = arrays_add<uint64_t>(stream, &scratch, words + 1);
        offsets = arrays_add<uint64_t>(stream, kept, rows);
        launch_each(stream, mark_entries, threads, csr, entries, indexes.labels.of_vertex,
                    node->label, node->directions, marks, ranks);
        stream_zero(stream, ranks ? ranks + words : NULL, sizeof *ranks);
        exclusive_sum(stream, ranks, words + 1);
        lists.entries = stream->failed ? 0 : stream_read(stream, ranks + words);
        uint32_t *ids = arrays_add<uint32_t>(stream, kept, lists.entries + SECTOR_IDS);
        launch_each(stream, keep_marked, threads, csr.neighbours, entries, marks, ranks, ids);
        lists.view = {offsets, middles, ids};
    }
    launch_each(stream, bound_lists, rows, indexes.dag, csr, marks, ranks, offsets, middles);
    arrays_free(stream, &scratch);
    return lists;
}

static const struct index_type lists_index = {"lists by label and direction"};

/* Those of a common label stay with the graph. There can be only so many of them. */
static void make_lists(struct gpu_stream *stream, const struct workbench *bench,
                       const struct node *node, struct node_record *record)
{
    const float least_share_to_keep = 1.0F / 32;
    auto build = [&](struct arrays *kept) {
        return build_lists(stream, bench->indexes, node, kept);
    };
    bool is_kept = label_share(&bench->plan->nodes, node->label) >= least_share_to_keep &&
                   node->label + 1 < INT32_MAX / (ANY_WAY + 1);
    int parameter = is_kept ? (int)(node->label + 1) * (ANY_WAY + 1) + node->directions : 0;
    struct split_lists lists =
        is_kept ? gpu_index_view(stream, bench->graph, &lists_index, parameter, build)
                : build(&record->arrays);
    record->view = lists.view;
    record->entries = lists.entries;
}

static __global__ void mark_pins(const uint32_t *pins, uint32_t count, const uint32_t *number_of,
                                 uint128_t *values)
{
    if (thread_index() < count)
        values[number_of[pins[thread_index()]]] = 1;
}

static void make_pins(struct gpu_stream *stream, const struct workbench *bench,
                      const struct node *node, uint128_t *values)
{
    struct arrays scratch = {};
    uint32_t count = larger(node->count, 1U);
    const uint32_t *pins = index_copy(
        stream, &scratch, node->count ? bench->query->listed + node->first : &node->pin, count);
    launch_each(stream, mark_pins, count, pins, count, bench->indexes.csr.number_of, values);
    arrays_free(stream, &scratch);
}

static __global__ void count_neighbours(const uint64_t *offsets, uint32_t vertices,
                                        uint128_t *values)
{
    uint64_t vertex = thread_index();
    if (vertex < vertices)
        values[vertex] = offsets[vertex + 1] - offsets[vertex];
}

static __global__ void sum_neighbours(struct node_view lists, uint32_t vertices, uint64_t entries,
                                      const uint64_t *at_edges, const uint128_t *at_ends,
                                      uint128_t *values)
{
    uint64_t first = thread_index() * THREAD_ENTRIES;
    for_each_stretch(lists.offsets, vertices, first, smaller(first + THREAD_ENTRIES, entries),
                     [&](uint32_t vertex, uint32_t from, uint32_t to) {
                         uint64_t start = lists.offsets[vertex];
                         uint128_t sum = 0;
#pragma unroll 4
                         for (uint64_t entry = start + from; entry < start + to; entry++)
                             sum += (at_ends ? at_ends[lists.ids[entry]] : 1) *
                                    (at_edges ? at_edges[entry] : 1);
                         atomic_add_wide(&values[vertex], sum);
                     });
}

struct input {
    struct node_view lists; /* Of one over edges, unless they are the result's, read alike. */
    const void *values;
    bool is_reversed, is_number;
};

struct inputs {
    struct input of[MAX_INPUTS_OF_NODE];
    int64_t coefficients[MAX_INPUTS_OF_NODE];
    int count;
    bool is_sum;
};

static struct inputs inputs_of(const struct workbench *bench, const struct node *node)
{
    struct inputs inputs = {};
    inputs.count = node->input_count;
    inputs.is_sum = node->kind == NODE_SUM;
    for (int i = 0; i < inputs.count; i++) {
        const struct node *input = decomposition_node(bench->plan, node->inputs[i] / 2);
        bool is_reversed = node->inputs[i] % 2;
        bool is_alike = !is_reversed && input->lists == node->lists;
        inputs.of[i] = {bench->records[is_alike || !node->lists ? 0 : input->lists].view,
                        bench->records[node->inputs[i] / 2].view.values, is_reversed,
                        input->extent == OVER_GRAPH};
        inputs.coefficients[i] = node->coefficients[i];
    }
    return inputs;
}

static __global__ void combine_vertices(const __grid_constant__ struct inputs inputs,
                                        uint32_t vertices, const uint32_t *labels, uint32_t label,
                                        bool is_total, uint128_t *values)
{
    uint128_t total = 0;
    for (uint64_t v = thread_index(); v < vertices; v += gridDim.x * blockDim.x) {
        uint128_t value = !inputs.is_sum && (label == NO_LABEL || labels[v] == label);
        for (int i = 0; i < inputs.count; i++) {
            const struct input &input = inputs.of[i];
            uint128_t term = ((const uint128_t *)input.values)[input.is_number ? 0 : v];
            value = inputs.is_sum ? value + term * (uint128_t)inputs.coefficients[i] : value * term;
        }
        if (is_total)
            total += value;
        else
            values[v] = value;
    }
    if (is_total)
        warp_add_wide(values, total);
}

static __global__ void combine_edges(const __grid_constant__ struct inputs inputs,
                                     struct node_view lists, uint32_t vertices, uint64_t entries,
                                     uint64_t *values)
{
    uint64_t entry = thread_index(), value = !inputs.is_sum;
    if (entry >= entries)
        return;
    uint32_t from = NOT_FOUND, to = lists.ids[entry];
    for (int i = 0; i < inputs.count; i++) {
        const struct input &input = inputs.of[i];
        uint64_t place = entry;
        if (input.lists.offsets) {
            from = from == NOT_FOUND ? row_of(lists.offsets, vertices, entry) : from;
            place = input.is_reversed ? entry_of(input.lists, to, from)
                                      : entry_of(input.lists, from, to);
        }
        uint64_t term = place == NO_ENTRY ? 0 : ((const uint64_t *)input.values)[place];
        value = inputs.is_sum ? value + term : value * term;
    }
    values[entry] = value;
}

static __global__ void publish(struct node_view view, struct node_view *to)
{
    *to = view;
}

static void make_values(struct gpu_stream *stream, const struct workbench *bench,
                        const struct node *node, uint16_t number)
{
    struct node_record *record = &bench->records[number], *lists = &bench->records[node->lists];
    uint32_t vertices = bench->indexes.csr.vertices;
    bool is_degree = node->kind == NODE_NEIGHBOURS && !node->inputs[0] && !node->inputs[1];
    bool combines = node->kind == NODE_PRODUCT || node->kind == NODE_SUM;
    uint64_t bytes = node->extent == OVER_EDGES ? lists->entries * sizeof(uint64_t)
                                                : vertices * sizeof(uint128_t);
    void *values = record->view.values =
        node->extent == OVER_GRAPH
            ? &bench->totals[bench->plan->stages[bench->plan->stage_of[number]].total]
            : arrays_add_bytes(stream, &record->arrays, bytes);
    if (node->extent != OVER_GRAPH && !combines && !is_degree)
        stream_zero(stream, values, bytes);

    if (node->kind == NODE_PINS)
        make_pins(stream, bench, node, (uint128_t *)values);
    else if (is_degree)
        launch_each(stream, count_neighbours, vertices, lists->view.offsets, vertices,
                    (uint128_t *)values);
    else if (node->kind == NODE_NEIGHBOURS)
        launch_each(stream, sum_neighbours, divide_up(lists->entries, THREAD_ENTRIES), lists->view,
                    vertices, lists->entries,
                    (const uint64_t *)bench->records[node->inputs[0] / 2].view.values,
                    (const uint128_t *)bench->records[node->inputs[1] / 2].view.values,
                    (uint128_t *)values);
    else if (combines && node->extent == OVER_EDGES)
        launch_each(stream, combine_edges, lists->entries, inputs_of(bench, node), lists->view,
                    vertices, lists->entries, (uint64_t *)values);
    else if (combines)
        launch_strided(stream, combine_vertices, vertices, inputs_of(bench, node), vertices,
                       bench->indexes.labels.of_vertex, node->label, node->extent == OVER_GRAPH,
                       (uint128_t *)values);
}

void node_make(struct gpu_stream *stream, const struct workbench *bench, uint16_t number)
{
    const struct node *node = decomposition_node(bench->plan, number);
    const struct stage_of_plan *stage = &bench->plan->stages[bench->plan->stage_of[number]];
    if (node->kind == NODE_LISTS)
        make_lists(stream, bench, node, &bench->records[number]);
    else if (node->kind != NODE_COLUMN)
        make_values(stream, bench, node, number);
    if (stage->is_read_by_core)
        launch(stream, publish, 1, 1, bench->records[number].view, bench->views + number);
}

static __global__ void spread_triangles(struct dag dag, struct node_view lists,
                                        const uint32_t *triangles, uint64_t *values)
{
    uint64_t edge = thread_index();
    if (edge >= dag.edges || !triangles[edge])
        return;
    uint32_t source = dag.sources[edge];
    values[lists.offsets[source] + edge - dag.offsets[source]] = triangles[edge];
    values[entry_of(lists, dag.targets[edge], source)] = triangles[edge];
}

void node_make_triangles(struct gpu_stream *stream, const struct workbench *bench, uint16_t number,
                         const uint32_t *triangles)
{
    const struct dag &dag = bench->indexes.dag;
    node_make(stream, bench, number);
    launch_each(stream, spread_triangles, dag.edges, dag,
                bench->records[decomposition_node(bench->plan, number)->lists].view, triangles,
                (uint64_t *)bench->records[number].view.values);
}
