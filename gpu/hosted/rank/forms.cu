#include "gpu/hosted/rank/forms.cuh"

#include "gpu/hosted/lists/build.cuh"
#include "gpu/hosted/threads.cuh"
#include "gpu/kernel.cuh"
#include "gpu/memory/form.cuh"

/* Few enough that threads even out around the hubs, and can soon be stopped. */
enum { ROWS_PER_STEP = 1024 };

struct pull_form {
    struct form base;
    struct graph_image *reversed;
    double *chances;
    uint32_t *out_degrees;
};

static void free_form(struct engine *, struct form *base)
{
    struct pull_form *form = (struct pull_form *)base;
    graph_image_free(form->reversed);
    counted_free(form->chances);
    counted_free(form->out_degrees);
    counted_free(form);
}

template <class Visit>
static void for_each_vertex(struct gpu_lane *lane, const struct graph_image *image, Visit visit)
{
    on_threads(lane, image->vertices, ROWS_PER_STEP, image->vertices + image->arcs,
               [&](uint64_t vertex) { visit((uint32_t)vertex); });
}

static void find_in_arcs(struct gpu_lane *lane, struct hosted_graph *graph, struct pull_form *form)
{
    const struct graph_image *image = graph->image;
    struct hosted_build build = {NULL, NULL, graph->working_bytes, graph->host_memory};
    if (image->directed)
        form->reversed = image_build(lane, source_reversing(image), &build);
    form->out_degrees = host_array<uint32_t>(lane, graph->host_memory, image->vertices);
    for_each_vertex(lane, image, [&](uint32_t vertex) {
        form->out_degrees[vertex] = (uint32_t)(image->offsets[vertex + 1] - image->offsets[vertex]);
    });
}

/* How many of a vertex's neighbours are `bound` or more. */
static uint64_t count_from(const struct graph_image *image, uint32_t vertex, uint32_t bound)
{
    uint64_t first = image->offsets[vertex], length = image->offsets[vertex + 1] - first;
    return length - count_below(image->neighbours + first, length, bound);
}

/* An undirected edge has its weight at its lower end. This says where each vertex's begin. */
static uint64_t *find_upward_starts(struct gpu_lane *lane, const struct hosted_graph *graph)
{
    const struct graph_image *image = graph->image;
    uint64_t *starts =
        host_array<uint64_t>(lane, graph->host_memory, image->vertices + UINT64_C(1));
    for_each_vertex(lane, image, [&](uint32_t vertex) {
        starts[vertex + 1] = count_from(image, vertex, vertex);
    });
    for (uint32_t vertex = 0; starts && vertex < image->vertices; vertex++)
        starts[vertex + 1] += starts[vertex];
    return starts;
}

/* The host does this: it looks weights up all over an array that the card cannot hold. */
static void find_chances(struct gpu_lane *lane, struct hosted_graph *graph,
                         const struct graph_image *in_arcs, const double *weights,
                         struct pull_form *form)
{
    const struct graph_image *image = graph->image;
    double *chances = form->chances = host_array<double>(lane, graph->host_memory, image->arcs);
    form->out_degrees = host_array<uint32_t>(lane, graph->host_memory, image->vertices);
    double *totals = host_array<double>(lane, graph->host_memory, image->vertices);
    uint64_t *upward_starts = image->directed ? NULL : find_upward_starts(lane, graph);
    const uint64_t *starts = image->directed ? image->offsets : upward_starts;

    for_each_vertex(lane, image, [&](uint32_t to) {
        for (uint64_t arc = in_arcs->offsets[to]; arc < in_arcs->offsets[to + 1]; arc++) {
            uint32_t from = in_arcs->neighbours[arc];
            uint32_t low = image->directed ? from : smaller(from, to), high = from + to - low;
            chances[arc] = weights[starts[low + 1] - count_from(image, low, high)];
        }
        /* Undirected, the weights that leave a vertex are those that have just come in. */
        const double *leaving = image->directed ? weights : chances;
        double total = 0;
        for (uint64_t arc = image->offsets[to]; arc < image->offsets[to + 1]; arc++)
            total += leaving[arc];
        totals[to] = total;
        form->out_degrees[to] = total > 0;
    });
    for_each_vertex(lane, image, [&](uint32_t to) {
        for (uint64_t arc = in_arcs->offsets[to]; arc < in_arcs->offsets[to + 1]; arc++)
            if (chances[arc] > 0)
                chances[arc] /= totals[in_arcs->neighbours[arc]];
    });
    counted_free(upward_starts);
    counted_free(totals);
}

/* NULL if the lane has failed. */
template <class Fill>
static const struct pull_form *form_get(struct gpu_lane *lane, struct hosted_graph *graph,
                                        enum form_kind kind, Fill fill)
{
    auto make = [&]() {
        struct pull_form *form = host_array<struct pull_form>(lane, graph->host_memory, 1);
        if (!form)
            return (struct form *)NULL;
        form->base.free = free_form;
        double transfer_ms = lane->base.control->transfer_ms; /* It counts as preparation. */
        fill(form);
        lane->base.control->transfer_ms = transfer_ms;
        if (lane_wait(lane))
            return &form->base;
        free_form(NULL, &form->base);
        return (struct form *)NULL;
    };
    return (const struct pull_form *)lane_form(lane, &graph->base, kind, make);
}

struct hosted_pull hosted_pull_get(struct gpu_lane *lane, struct hosted_graph *graph,
                                   const double *weights)
{
    const struct pull_form *form =
        form_get(lane, graph, FORM_PULL_BLOCKS,
                 [&](struct pull_form *made) { find_in_arcs(lane, graph, made); });
    const struct graph_image *in_arcs = form && form->reversed ? form->reversed : graph->image;
    if (weights)
        form = form_get(lane, graph, FORM_PULL_BLOCK_WEIGHTS, [&](struct pull_form *made) {
            find_chances(lane, graph, in_arcs, weights, made);
        });
    return form ? hosted_pull{in_arcs, form->chances, form->out_degrees} : hosted_pull{};
}

uint64_t hosted_pull_bytes(const struct tuning *tuning, const struct hosted_graph *graph)
{
    if (!graph->base.directed || forms_peek(&graph->base.forms, FORM_PULL_BLOCKS))
        return 0;
    return image_build_bytes(tuning, source_reversing(graph->image), graph->working_bytes);
}
