#include "cpu/pagerank/pull_csr.h"

#include "cpu/graph/flatten.h"
#include "cpu/graph/relist.h"
#include "cpu/runtime/team.h"
#include "cpu/sort/counting_sort.h"

#include <string.h>

enum {
    DEGREE_CLASSES = 33, /* The bit widths of a degree, from 0 to 32. */
    /* On flat graphs 256 is slower and 4,096 no faster. It is no tuning, because the order of sums
     * depends on it. */
    WINDOW_VERTICES = 1024,
    /* Beside a list this long, a wrong guess at its end costs little. */
    LONG_LIST = 64,
};

struct layout {
    const struct cpu_graph *graph;
    struct id_places places;
    struct csr leaving;  /* In the graph's numbers. */
    struct csr arriving; /* Places, for each place. */
    struct pull_csr *pull;
};

/* Whether the graph's own lists will not do as those of the arcs that arrive. */
static bool needs_relisting(const struct cpu_graph *graph, struct id_places places)
{
    return graph->base.directed || places.place_of;
}

static cpu_index_filler fill_pull_csr;
static const struct cpu_index_type pull_csr_index = {
    {.name = "pull CSR"}, sizeof(struct pull_csr), fill_pull_csr};

struct index_cost pull_csr_cost(const struct cpu_tuning *tuning, const struct cpu_graph *graph,
                                struct id_places places)
{
    if (indexes_peek(&graph->base.indexes, &pull_csr_index.base, 0))
        return (struct index_cost){0};
    const struct adjacency *lists = &graph->lists;
    struct csr sizes = adjacency_sizes(lists);
    return (struct index_cost){
        .kept = array_bytes(1, sizeof(struct pull_csr)) + csr_bytes(lists->vertices, lists->arcs) +
                3 * array_bytes(lists->vertices, sizeof(uint32_t)) +
                array_bytes(pull_units_for(lists) + 1, sizeof(uint32_t)),
        .scratch = counting_sort_bytes(tuning, lists->vertices, DEGREE_CLASSES) +
                   flattened_bytes(lists) +
                   (needs_relisting(graph, places) ? relist_bytes(tuning, &sizes, ARRIVING) : 0),
    };
}

static void scatter_by_degree(const void *context, uint64_t begin, uint64_t end, uint64_t *cursors,
                              bool placing)
{
    const struct layout *layout = context;
    const struct pull_csr *pull = layout->pull;
    for (uint32_t place = begin; place < end; place++) {
        uint32_t vertex = id_vertex_at(layout->places, place);
        uint32_t degree = list_of(&layout->leaving, vertex).length;
        uint32_t number = cursors[DEGREE_CLASSES - 1 - bit_width(degree)]++;
        if (placing)
            pull->graph_vertices[number] = vertex;
    }
}

static struct span arriving_at(const struct layout *layout, uint32_t vertex)
{
    return list_of(&layout->arriving, id_place_of(layout->places, vertex));
}

/* The longest come first. */
static uint32_t length_class(const struct layout *layout, uint32_t vertex)
{
    return LONG_LIST - smaller(arriving_at(layout, vertex).length, LONG_LIST);
}

/* Sorts the window's vertices by length_class(), stably, which settles their numbers. */
static void number_window(void *context, struct team_range window)
{
    const struct layout *layout = context;
    const struct pull_csr *pull = layout->pull;
    uint32_t count = window.end - window.begin;
    uint32_t vertices[WINDOW_VERTICES], cursors[LONG_LIST + 2] = {window.begin};
    memcpy(vertices, pull->graph_vertices + window.begin, count * sizeof *vertices);
    for (uint32_t i = 0; i < count; i++)
        cursors[length_class(layout, vertices[i]) + 1]++;
    for (uint32_t i = 1; i <= LONG_LIST; i++)
        cursors[i] += cursors[i - 1];
    for (uint32_t i = 0; i < count; i++) {
        uint32_t vertex = vertices[i], number = cursors[length_class(layout, vertex)]++;
        pull->numbers[vertex] = number;
        pull->graph_vertices[number] = vertex;
        pull->out_degrees[number] = list_of(&layout->leaving, vertex).length;
        pull->sources.offsets[number] = arriving_at(layout, vertex).length;
    }
}

static void renumber_lists(void *context, struct team_range numbers)
{
    const struct layout *layout = context;
    const struct pull_csr *pull = layout->pull;
    for (uint32_t number = numbers.begin; number < numbers.end; number++) {
        struct span sources = arriving_at(layout, pull->graph_vertices[number]);
        uint32_t *renumbered = pull->sources.targets + pull->sources.offsets[number];
        for (uint32_t i = 0; i < sources.length; i++)
            renumbered[i] = pull->numbers[id_vertex_at(layout->places, sources.ids[i])];
    }
}

static void find_unit_starts(void *context, struct team_range units)
{
    const struct pull_csr *pull = context;
    for (uint64_t unit = units.begin; unit < units.end; unit++)
        pull->unit_starts[unit] = first_list_from_step(
            pull->sources.offsets, pull->sources.vertices, unit * PULL_UNIT_STEPS);
}

static bool fill_pull_csr(struct call *call, struct cpu_index *index, const void *source)
{
    struct layout layout = *(const struct layout *)source;
    const struct cpu_graph *graph = layout.graph;
    struct pull_csr *pull = layout.pull = (struct pull_csr *)index;
    uint32_t vertices = graph->base.vertices;
    struct arrays scratch = {0};
    layout.arriving = layout.leaving = flattened(call, &scratch, &graph->lists);
    if (needs_relisting(graph, layout.places))
        relist(call, &scratch, &layout.leaving, layout.places.place_of, ARRIVING, &layout.arriving);

    pull->units = pull_units_for(&graph->lists);
    pull->unit_starts = arrays_add(call, &index->arrays, pull->units + 1, sizeof(uint32_t));
    pull->graph_vertices = arrays_add(call, &index->arrays, vertices, sizeof(uint32_t));
    pull->out_degrees = arrays_add(call, &index->arrays, vertices, sizeof(uint32_t));
    pull->numbers = arrays_add(call, &index->arrays, vertices, sizeof(uint32_t));
    csr_add_offsets(call, &index->arrays, &pull->sources, vertices);
    struct counting_sort classes = {scatter_by_degree, &layout, vertices, .item_steps = 1,
                                    .buckets = DEGREE_CLASSES};
    if (counting_sort_count(call, &scratch, &classes) && counting_sort_place(call, &classes) &&
        team_for_ranges(call, vertices, WINDOW_VERTICES, number_window, &layout) &&
        csr_add_targets(call, &index->arrays, &pull->sources)) {
        team_for_lists(call, pull->sources.offsets, vertices, renumber_lists, &layout);
        team_for(call, pull->units + 1, find_unit_starts, pull);
    }
    arrays_free(call, &scratch);
    return !call->failed;
}

const struct pull_csr *pull_csr_get(struct call *call, struct cpu_graph *graph,
                                    struct id_places places)
{
    struct layout source = {.graph = graph, .places = places};
    return cpu_index_get(call, &graph->base, &pull_csr_index, 0, &source);
}
