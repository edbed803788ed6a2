/* Most requests want only the top of the table. So edges are first graded coarsely by their
 * triangles, and only the grades that the wanted rows fall in are sorted: by the places of their
 * ends, and then stably by their shortfall from the number of vertices, which no edge's triangles
 * can reach. */
#include "cpu/triangles/rows.h"

#include "cpu/runtime/team.h"
#include "cpu/sort/counting_sort.h"
#include "cpu/sort/offsets.h"
#include "cpu/sort/records.h"

/* Counts share a grade if they have equally many bits and agree in the leading few. */
enum { LEADING_BITS = 4, GRADES = 32 << (LEADING_BITS - 1) };

struct edge_table {
    const struct cpu_graph *graph;
    const struct dag *dag;
    const uint32_t *per_edge;
    struct id_places places;
    const struct chunk *rows;
    uint32_t vertex_bits;
    uint64_t first_row; /* The row of the first record. */
    struct records records;
};

uint64_t edge_rows_bytes(const struct cpu_tuning *tuning, uint64_t edges)
{
    return counting_sort_bytes(tuning, edges, GRADES) + records_bytes(tuning, edges);
}

/* Grade 0 has the most triangles. */
static uint32_t grade_of(uint32_t triangles)
{
    uint32_t dropped = larger(bit_width(triangles), LEADING_BITS) - LEADING_BITS;
    return GRADES - 1 - (dropped << (LEADING_BITS - 1)) - (triangles >> dropped);
}

static void scatter_by_grade(const void *context, uint64_t begin, uint64_t end, uint64_t *cursors,
                             bool placing)
{
    const struct edge_table *table = context;
    const struct csr *csr = &table->dag->csr;
    for (uint64_t edge = begin, source = list_holding(csr->offsets, csr->vertices, begin);
         edge < end; edge++) {
        uint32_t triangles = table->per_edge[edge];
        uint64_t row = cursors[grade_of(triangles)]++;
        if (!placing || row < table->first_row || row >= table->first_row + table->records.count)
            continue;
        while (csr->offsets[source + 1] <= edge)
            source++;
        uint32_t u = id_place_of(table->places, dag_graph_vertex(table->dag, source));
        uint32_t v = id_place_of(table->places, dag_graph_vertex(table->dag, csr->targets[edge]));
        table->records.items[row - table->first_row] = (struct record){
            smaller(u, v) << table->vertex_bits | larger(u, v), csr->vertices - triangles};
    }
}

static void exchange_keys_and_values(void *records, struct team_range range)
{
    struct record *items = records;
    for (uint64_t i = range.begin; i < range.end; i++)
        items[i] = (struct record){items[i].value, items[i].key};
}

static void copy_rows(void *context, struct team_range range)
{
    const struct edge_table *table = context;
    const struct cpu_graph *graph = table->graph;
    const struct chunk *rows = table->rows;
    uint32_t *sources = rows->columns[SOURCE_COLUMN].values;
    uint32_t *targets = rows->columns[TARGET_COLUMN].values;
    uint32_t *triangles = rows->columns[EDGE_TRIANGLES_COLUMN].values;
    for (uint64_t row = range.begin; row < range.end; row++) {
        struct record record = table->records.items[rows->first - table->first_row + row];
        uint32_t low = id_vertex_at(table->places, record.value >> table->vertex_bits);
        uint32_t high =
            id_vertex_at(table->places, record.value & ((1U << table->vertex_bits) - 1));
        bool reversed =
            graph->base.directed && !span_contains(adjacency_list(&graph->lists, low), high);
        sources[row] = reversed ? high : low;
        targets[row] = reversed ? low : high;
        triangles[row] = graph->base.vertices - record.key;
    }
}

bool edge_rows_fill(struct call *call, const struct cpu_graph *graph, const struct dag *dag,
                    const uint32_t *per_edge, struct id_places places, const struct chunk *rows)
{
    struct arrays scratch = {0};
    struct edge_table table = {graph,  dag,  per_edge,
                               places, rows, .vertex_bits = bit_width(graph->base.vertices - 1)};
    struct counting_sort grades = {scatter_by_grade, &table, dag->csr.arcs, .item_steps = 1,
                                   .buckets = GRADES};
    if (counting_sort_count(call, &scratch, &grades)) {
        uint64_t first_grade = list_holding(grades.starts, GRADES, rows->first);
        uint64_t last_grade = list_holding(grades.starts, GRADES, rows->first + rows->count - 1);
        table.first_row = grades.starts[first_grade];
        table.records =
            records_add(call, &scratch, grades.starts[last_grade + 1] - table.first_row);
        counting_sort_place(call, &grades);
        records_sort(call, &table.records, (UINT64_C(1) << 2 * table.vertex_bits) - 1);
        team_for(call, table.records.count, exchange_keys_and_values, table.records.items);
        records_sort(call, &table.records, graph->base.vertices);
        team_for(call, rows->count, copy_rows, &table);
    }
    arrays_free(call, &scratch);
    return !call->failed;
}
