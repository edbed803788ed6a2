#include "cpu/triangles/dag.h"

#include "cpu/graph/flatten.h"
#include "cpu/graph/relist.h"
#include "cpu/graph/undirected.h"
#include "cpu/runtime/team.h"
#include "cpu/sort/list.h"
#include "cpu/sort/records.h"

#include <string.h>

struct dag_source {
    const struct cpu_graph *graph;
    enum triangle_orientation orientation;
};

struct orienting {
    struct csr graph; /* Undirected. */
    struct dag *dag;

    /* By degree only. */
    struct records by_degree;
    uint32_t *numbers; /* Ours for each of the graph's. */
    uint32_t *buffers; /* [threads][buffer_length()] */
};

static cpu_index_filler fill_dag;
static const struct cpu_index_type dag_index = {{.name = "dag"}, sizeof(struct dag), fill_dag};

const struct dag *dag_peek(const struct cpu_graph *graph, enum triangle_orientation orientation)
{
    return (const struct dag *)indexes_peek(&graph->base.indexes, &dag_index.base,
                                            orientation == ORIENT_ID);
}

struct csr dag_bounds(const struct cpu_graph *graph, enum triangle_orientation orientation)
{
    const struct dag *built = dag_peek(graph, orientation);
    if (built)
        return built->csr;
    uint64_t edges = graph->base.edges;
    uint64_t longest =
        graph->base.directed ? smaller(graph->base.vertices, edges) : graph->lists.longest;
    /* A list of k has k vertices of degree k or more in it, and all degrees sum to 2 * edges. */
    if (orientation == ORIENT_DEGREE)
        longest = smaller(longest, (uint64_t)sqrt(2 * (double)edges));
    return (struct csr){.vertices = graph->base.vertices, .longest = longest, .arcs = edges};
}

/* One more than the longest list, since an id is written before it is known to belong. */
static uint64_t buffer_length(const struct csr *csr)
{
    return round_up((uint64_t)csr->longest + 1, CACHE_LINE / sizeof(uint32_t));
}

/* The two below use the undirected index if the graph has it, but do not leave one behind. */

static uint64_t without_direction_bytes(const struct cpu_tuning *tuning,
                                        const struct cpu_graph *graph)
{
    const struct adjacency *ready = undirected_index_peek(graph);
    struct csr sizes = adjacency_sizes(&graph->lists);
    return ready ? flattened_bytes(ready)
                 : flattened_bytes(&graph->lists) + relist_bytes(tuning, &sizes, EITHER_WAY);
}

static struct csr without_direction(struct call *call, struct arrays *scratch,
                                    const struct cpu_graph *graph)
{
    const struct adjacency *ready = undirected_index_peek(graph);
    if (ready)
        return flattened(call, scratch, ready);
    struct csr directed = flattened(call, scratch, &graph->lists), undirected = directed;
    relist(call, scratch, &directed, NULL, EITHER_WAY, &undirected);
    return undirected;
}

struct index_cost dag_cost(const struct cpu_tuning *tuning, const struct cpu_graph *graph,
                           enum triangle_orientation orientation)
{
    struct csr bounds = dag_bounds(graph, orientation);
    if (dag_peek(graph, orientation))
        return (struct index_cost){0};
    uint64_t per_vertex = array_bytes(bounds.vertices, sizeof(uint32_t));
    struct index_cost cost = {
        .kept = array_bytes(1, sizeof(struct dag)) + per_vertex +
                csr_bytes(bounds.vertices, bounds.arcs),
        .scratch = without_direction_bytes(tuning, graph),
    };
    if (orientation == ORIENT_DEGREE) {
        cost.kept += per_vertex;
        cost.scratch += per_vertex + records_bytes(tuning, bounds.vertices) +
                        array_bytes(tuning->threads * buffer_length(&bounds), sizeof(uint32_t));
    }
    return cost;
}

static void note_degrees(void *context, struct team_range vertices)
{
    const struct orienting *orienting = context;
    for (uint32_t vertex = vertices.begin; vertex < vertices.end; vertex++)
        orienting->dag->degrees[vertex] = list_of(&orienting->graph, vertex).length;
}

static void measure_by_id(void *context, struct team_range vertices)
{
    const struct orienting *orienting = context;
    for (uint32_t vertex = vertices.begin; vertex < vertices.end; vertex++)
        orienting->dag->csr.offsets[vertex] =
            span_count_below(list_of(&orienting->graph, vertex), vertex);
}

static void fill_by_id(void *context, struct team_range vertices)
{
    const struct orienting *orienting = context;
    const struct csr *csr = &orienting->dag->csr;
    for (uint32_t vertex = vertices.begin; vertex < vertices.end; vertex++)
        memcpy(csr->targets + csr->offsets[vertex], list_of(&orienting->graph, vertex).ids,
               list_of(csr, vertex).length * sizeof *csr->targets);
}

static bool orient_by_id(struct call *call, struct orienting *orienting)
{
    struct dag *dag = orienting->dag;
    const struct csr *graph = &orienting->graph;
    return team_for(call, graph->vertices, measure_by_id, orienting) &&
           csr_add_targets(call, &dag->index.arrays, &dag->csr) &&
           team_for_lists(call, dag->csr.offsets, graph->vertices, fill_by_id, orienting);
}

static void key_by_falling_degree(void *context, struct team_range vertices)
{
    const struct orienting *orienting = context;
    for (uint32_t vertex = vertices.begin; vertex < vertices.end; vertex++)
        orienting->by_degree.items[vertex] =
            (struct record){orienting->graph.longest - orienting->dag->degrees[vertex], vertex};
}

static void assign_numbers(void *context, struct team_range numbers)
{
    const struct orienting *orienting = context;
    for (uint32_t number = numbers.begin; number < numbers.end; number++) {
        uint32_t vertex = orienting->by_degree.items[number].value;
        orienting->dag->graph_vertices[number] = vertex;
        orienting->numbers[vertex] = number;
    }
}

static void measure_by_degree(void *context, struct team_range vertices)
{
    const struct orienting *orienting = context;
    const uint32_t *numbers = orienting->numbers;
    for (uint32_t vertex = vertices.begin; vertex < vertices.end; vertex++) {
        struct span neighbours = list_of(&orienting->graph, vertex);
        uint32_t own = numbers[vertex], lower = 0;
        for (uint32_t i = 0; i < neighbours.length; i++)
            lower += numbers[neighbours.ids[i]] < own;
        orienting->dag->csr.offsets[own] = lower;
    }
}

static void fill_by_degree(void *context, struct team_range vertices)
{
    const struct orienting *orienting = context;
    const struct csr *csr = &orienting->dag->csr;
    const uint32_t *numbers = orienting->numbers;
    uint32_t *buffer = orienting->buffers + vertices.thread * buffer_length(csr);
    for (uint32_t vertex = vertices.begin; vertex < vertices.end; vertex++) {
        struct span neighbours = list_of(&orienting->graph, vertex);
        uint32_t own = numbers[vertex], lower = 0;
        uint32_t *list = csr->targets + csr->offsets[own];
        for (uint32_t i = 0; i < neighbours.length; i++) {
            uint32_t number = numbers[neighbours.ids[i]];
            buffer[lower] = number;
            lower += number < own;
        }
        list_sort(buffer, lower, own, list);
        memcpy(list, buffer, lower * sizeof *list);
    }
}

static bool orient_by_degree(struct call *call, struct arrays *scratch, struct orienting *orienting)
{
    struct dag *dag = orienting->dag;
    const struct csr *graph = &orienting->graph;
    dag->graph_vertices = arrays_add(call, &dag->index.arrays, graph->vertices, sizeof(uint32_t));
    orienting->numbers = arrays_add(call, scratch, graph->vertices, sizeof(uint32_t));
    orienting->by_degree = records_add(call, scratch, graph->vertices);
    if (!team_for(call, graph->vertices, key_by_falling_degree, orienting) ||
        !records_sort(call, &orienting->by_degree, graph->longest) ||
        !team_for(call, graph->vertices, assign_numbers, orienting) ||
        !team_for_lists(call, graph->offsets, graph->vertices, measure_by_degree, orienting) ||
        !csr_add_targets(call, &dag->index.arrays, &dag->csr))
        return false;
    orienting->buffers = arrays_add(call, scratch, call->tuning->threads * buffer_length(&dag->csr),
                                    sizeof(uint32_t));
    return team_for_lists(call, graph->offsets, graph->vertices, fill_by_degree, orienting);
}

static bool fill_dag(struct call *call, struct cpu_index *index, const void *context)
{
    const struct dag_source *source = context;
    struct dag *dag = (struct dag *)index;
    struct arrays scratch = {0};
    struct csr graph = without_direction(call, &scratch, source->graph);
    struct orienting orienting = {.graph = graph, .dag = dag};
    dag->degrees = arrays_add(call, &index->arrays, graph.vertices, sizeof *dag->degrees);
    bool ok = team_for(call, graph.vertices, note_degrees, &orienting) &&
              csr_add_offsets(call, &index->arrays, &dag->csr, graph.vertices) &&
              (source->orientation == ORIENT_ID ? orient_by_id(call, &orienting)
                                                : orient_by_degree(call, &scratch, &orienting));
    arrays_free(call, &scratch);
    return ok;
}

const struct dag *dag_get(struct call *call, struct cpu_graph *graph,
                          enum triangle_orientation orientation)
{
    struct dag_source source = {graph, orientation};
    return cpu_index_get(call, &graph->base, &dag_index, orientation == ORIENT_ID, &source);
}
