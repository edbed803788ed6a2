#include "cpu/pagerank/pull_weights.h"

#include "cpu/graph/flatten.h"
#include "cpu/graph/relist.h"
#include "cpu/runtime/team.h"
#include "cpu/sort/offsets.h"

struct weighing {
    const struct cpu_graph *graph;
    const struct pull_csr *pull;
    const struct pagerank_query *query;
    const double *of_edge;
    struct id_places places;
    struct csr targets;    /* Places, for each place; only if needs_relisting(). */
    uint64_t *first_edges; /* [vertices + 1] Where each vertex's edges start in `of_edge`. */
    double *leaving;       /* By number. */
    struct pull_weights *weights;
};

/* Whether the weights that leave a vertex lie nowhere in the order of their targets' places. */
static bool needs_relisting(const struct cpu_graph *graph, struct id_places places)
{
    return graph->base.directed && places.place_of;
}

static cpu_index_filler fill_pull_weights;
static const struct cpu_index_type pull_weights_index = {
    {.name = "pull weights"}, sizeof(struct pull_weights), fill_pull_weights};

struct index_cost pull_weights_cost(const struct cpu_tuning *tuning, const struct cpu_graph *graph,
                                    struct id_places places)
{
    if (indexes_peek(&graph->base.indexes, &pull_weights_index.base, 0))
        return (struct index_cost){0};
    uint64_t vertices = graph->base.vertices;
    struct csr sizes = adjacency_sizes(&graph->lists);
    uint64_t relisting = flattened_bytes(&graph->lists) + relist_bytes(tuning, &sizes, LEAVING);
    return (struct index_cost){
        .kept = array_bytes(1, sizeof(struct pull_weights)) +
                array_bytes(sizes.arcs, sizeof(double)) + array_bytes(vertices, sizeof(uint32_t)),
        .scratch = array_bytes(vertices + 1, sizeof(uint64_t)) +
                   array_bytes(vertices, sizeof(double)) +
                   (needs_relisting(graph, places) ? relisting : 0),
    };
}

/* The targets of the edges that graph_edges() lists under this vertex. */
static struct span listed_targets(const struct weighing *weighing, uint32_t vertex)
{
    struct span all = adjacency_list(&weighing->graph->lists, vertex);
    uint32_t listed = weighing->first_edges[vertex + 1] - weighing->first_edges[vertex];
    return span_skip(all, all.length - listed);
}

static void count_listed_edges(void *context, struct team_range vertices)
{
    const struct weighing *weighing = context;
    const struct cpu_graph *graph = weighing->graph;
    for (uint32_t vertex = vertices.begin; vertex < vertices.end; vertex++)
        weighing->first_edges[vertex] =
            span_from(adjacency_list(&graph->lists, vertex), graph->base.directed ? 0 : vertex)
                .length;
}

static double weight_of_arc(const struct weighing *weighing, uint32_t source, uint32_t target)
{
    bool listed_backwards = !weighing->graph->base.directed && target < source;
    uint32_t from = listed_backwards ? target : source, to = listed_backwards ? source : target;
    return weighing->of_edge[weighing->first_edges[from] +
                             span_count_below(listed_targets(weighing, from), to)];
}

static double total_of(const double *weights, uint32_t count)
{
    double total = 0;
    for (uint32_t i = 0; i < count; i++)
        total += weights[i];
    return total;
}

static double total_by_place(const struct weighing *weighing, uint32_t vertex)
{
    struct span places = list_of(&weighing->targets, id_place_of(weighing->places, vertex));
    double total = 0;
    for (uint32_t i = 0; i < places.length; i++)
        total += weight_of_arc(weighing, vertex, id_vertex_at(weighing->places, places.ids[i]));
    return total;
}

/* Leaves each arc's whole weight where its probability will be. */
static void gather_weights(void *context, struct team_range numbers)
{
    const struct weighing *weighing = context;
    const struct pull_csr *pull = weighing->pull;
    for (uint32_t number = numbers.begin; number < numbers.end; number++) {
        uint32_t vertex = pull->graph_vertices[number];
        struct span sources = list_of(&pull->sources, number);
        double *arriving = weighing->weights->probabilities + pull->sources.offsets[number];
        for (uint32_t i = 0; i < sources.length; i++)
            arriving[i] = weight_of_arc(weighing, pull->graph_vertices[sources.ids[i]], vertex);

        const double *leaving = weighing->graph->base.directed
                                    ? weighing->of_edge + weighing->first_edges[vertex]
                                    : arriving;
        double total = needs_relisting(weighing->graph, weighing->places)
                           ? total_by_place(weighing, vertex)
                           : total_of(leaving, pull->out_degrees[number]);
        weighing->leaving[number] = total;
        weighing->weights->has_weight[number] = total > 0;
    }
}

/* Each is divided, as the reciprocal of a tiny total would overflow. */
static void divide_weights(void *context, struct team_range arcs)
{
    const struct weighing *weighing = context;
    double *probabilities = weighing->weights->probabilities;
    for (uint64_t arc = arcs.begin; arc < arcs.end; arc++)
        if (probabilities[arc] > 0)
            probabilities[arc] /= weighing->leaving[weighing->pull->sources.targets[arc]];
}

static bool fill_pull_weights(struct call *call, struct cpu_index *index, const void *source)
{
    struct weighing weighing = *(const struct weighing *)source;
    const struct csr *sources = &weighing.pull->sources;
    uint32_t vertices = sources->vertices, longest;
    struct pull_weights *weights = weighing.weights = (struct pull_weights *)index;
    struct arrays scratch = {0};
    call->failed = call->failed ||
                   !(weighing.of_edge = pagerank_weights(weighing.query, call->control, call->err));
    weights->probabilities = arrays_add(call, &index->arrays, sources->arcs, sizeof(double));
    weights->has_weight = arrays_add(call, &index->arrays, vertices, sizeof(uint32_t));
    weighing.first_edges = arrays_add(call, &scratch, (uint64_t)vertices + 1, sizeof(uint64_t));
    weighing.leaving = arrays_add(call, &scratch, vertices, sizeof(double));
    if (needs_relisting(weighing.graph, weighing.places)) {
        struct csr arcs = flattened(call, &scratch, &weighing.graph->lists);
        relist(call, &scratch, &arcs, weighing.places.place_of, LEAVING, &weighing.targets);
    }
    team_for(call, vertices, count_listed_edges, &weighing);
    offsets_from_lengths(call, weighing.first_edges, vertices, &longest);
    team_for_lists(call, sources->offsets, vertices, gather_weights, &weighing);
    team_for(call, sources->arcs, divide_weights, &weighing);
    arrays_free(call, &scratch);
    return !call->failed;
}

const struct pull_weights *pull_weights_get(struct call *call, struct cpu_graph *graph,
                                            const struct pull_csr *pull,
                                            const struct pagerank_query *query)
{
    struct weighing source = {graph, pull, query, .places = query->places};
    return cpu_index_get(call, &graph->base, &pull_weights_index, 0, &source);
}
