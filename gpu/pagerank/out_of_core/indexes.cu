#include "gpu/pagerank/out_of_core/indexes.cuh"

#include "gpu/kernel.cuh"
#include "gpu/memory/index.cuh"
#include "gpu/out_of_core/build/build.cuh"
#include "gpu/threads.cuh"

extern "C" {
#include "jobs/table.h"
}

/* Few enough that threads even out around the hubs, and can soon be stopped. */
enum { ROWS_PER_STEP = 1024 };

struct pull_index {
    struct index base;
    struct graph_image *reversed;
    double *probabilities;
    uint32_t *out_degrees;
};

static const struct index_type block_weights_index = {"pull block weights", true};

static void free_index(struct engine *, struct index *base)
{
    struct pull_index *index = (struct pull_index *)base;
    graph_image_free(index->reversed);
    counted_free(index->probabilities);
    counted_free(index->out_degrees);
    counted_free(index);
}

template <class Visit>
static void for_each_vertex(struct gpu_stream *stream, const struct graph_image *image, Visit visit)
{
    on_threads(stream, image->vertices, ROWS_PER_STEP, image->vertices + image->arcs,
               [&](uint64_t vertex) { visit((uint32_t)vertex); });
}

static void find_in_arcs(struct gpu_stream *stream, struct out_of_core_graph *graph,
                         struct pull_index *index)
{
    const struct graph_image *image = graph->image;
    struct out_of_core_build build = {NULL, NULL, graph->working_bytes, graph->host_memory};
    if (image->directed)
        index->reversed = image_build(stream, source_reversing(image), &build);
    index->out_degrees = host_array<uint32_t>(stream, graph->host_memory, image->vertices);
    for_each_vertex(stream, image, [&](uint32_t vertex) {
        index->out_degrees[vertex] =
            (uint32_t)(image->offsets[vertex + 1] - image->offsets[vertex]);
    });
}

/* How many of a vertex's neighbours are `bound` or more. */
static uint64_t count_from(const struct graph_image *image, uint32_t vertex, uint32_t bound)
{
    uint64_t first = image->offsets[vertex], length = image->offsets[vertex + 1] - first;
    return length - count_below(image->neighbours + first, length, bound);
}

/* An undirected edge has its weight at its lower end. This says where each vertex's begin. */
static uint64_t *find_upward_starts(struct gpu_stream *stream,
                                    const struct out_of_core_graph *graph)
{
    const struct graph_image *image = graph->image;
    uint64_t *starts =
        host_array<uint64_t>(stream, graph->host_memory, image->vertices + UINT64_C(1));
    for_each_vertex(stream, image, [&](uint32_t vertex) {
        starts[vertex + 1] = count_from(image, vertex, vertex);
    });
    for (uint32_t vertex = 0; starts && vertex < image->vertices; vertex++)
        starts[vertex + 1] += starts[vertex];
    return starts;
}

/* The host does this: it looks weights up all over an array that the card cannot hold. */
static void find_probabilities(struct gpu_stream *stream, struct out_of_core_graph *graph,
                               const struct graph_image *in_arcs, const double *weights,
                               struct pull_index *index)
{
    const struct graph_image *image = graph->image;
    double *probabilities = index->probabilities =
        host_array<double>(stream, graph->host_memory, image->arcs);
    index->out_degrees = host_array<uint32_t>(stream, graph->host_memory, image->vertices);
    double *totals = host_array<double>(stream, graph->host_memory, image->vertices);
    uint64_t *upward_starts = image->directed ? NULL : find_upward_starts(stream, graph);
    const uint64_t *starts = image->directed ? image->offsets : upward_starts;

    for_each_vertex(stream, image, [&](uint32_t to) {
        for (uint64_t arc = in_arcs->offsets[to]; arc < in_arcs->offsets[to + 1]; arc++) {
            uint32_t from = in_arcs->neighbours[arc];
            uint32_t low = image->directed ? from : smaller(from, to), high = from + to - low;
            probabilities[arc] = weights[starts[low + 1] - count_from(image, low, high)];
        }
        /* Undirected, the weights that leave a vertex are those that have just come in. */
        const double *leaving = image->directed ? weights : probabilities;
        double total = 0;
        for (uint64_t arc = image->offsets[to]; arc < image->offsets[to + 1]; arc++)
            total += leaving[arc];
        totals[to] = total;
        index->out_degrees[to] = total > 0;
    });
    for_each_vertex(stream, image, [&](uint32_t to) {
        for (uint64_t arc = in_arcs->offsets[to]; arc < in_arcs->offsets[to + 1]; arc++)
            if (probabilities[arc] > 0)
                probabilities[arc] /= totals[in_arcs->neighbours[arc]];
    });
    counted_free(upward_starts);
    counted_free(totals);
}

/* NULL if the stream has failed. */
template <class Fill>
static const struct pull_index *index_get(struct gpu_stream *stream,
                                          struct out_of_core_graph *graph,
                                          const struct index_type *type, Fill fill)
{
    auto make = [&]() {
        struct pull_index *index = host_array<struct pull_index>(stream, graph->host_memory, 1);
        if (!index)
            return (struct index *)NULL;
        index->base.free = free_index;
        double transfer_ms = stream->base.control->transfer_ms; /* It counts as preparation. */
        fill(index);
        stream->base.control->transfer_ms = transfer_ms;
        if (stream_wait(stream))
            return &index->base;
        free_index(NULL, &index->base);
        return (struct index *)NULL;
    };
    return (const struct pull_index *)stream_index(stream, &graph->base, type, JOB_pagerank, make);
}

struct out_of_core_pull out_of_core_pull_get(struct gpu_stream *stream,
                                             struct out_of_core_graph *graph,
                                             const struct pagerank_query *query)
{
    const struct pull_index *index =
        index_get(stream, graph, &blocks_index,
                  [&](struct pull_index *made) { find_in_arcs(stream, graph, made); });
    const struct graph_image *in_arcs = index && index->reversed ? index->reversed : graph->image;
    if (is_weighted(query))
        index = index_get(stream, graph, &block_weights_index, [&](struct pull_index *made) {
            if (const double *weights = pagerank_weights(query, stream->base.control, stream->err))
                find_probabilities(stream, graph, in_arcs, weights, made);
            else
                stream_fail(stream);
        });
    return index ? out_of_core_pull{in_arcs, index->probabilities, index->out_degrees}
                 : out_of_core_pull{};
}

uint64_t out_of_core_pull_bytes(const struct tuning *tuning, const struct out_of_core_graph *graph)
{
    if (!graph->base.directed || indexes_peek(&graph->base.indexes, &blocks_index, JOB_pagerank))
        return 0;
    return image_build_bytes(tuning, source_reversing(graph->image), graph->working_bytes);
}
