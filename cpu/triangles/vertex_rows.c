/* The sort rises, so a vertex's key is its shortfall from the graph's total. It is stable, so ties
 * stay in the order of their places. */
#include "cpu/triangles/rows.h"

#include "cpu/runtime/team.h"
#include "cpu/sort/records.h"

struct vertex_table {
    const struct dag *dag;
    const uint64_t *per_vertex;
    uint64_t triangles;
    struct id_places places;
    struct records records;
    const struct chunk *rows;
};

uint64_t vertex_rows_bytes(const struct cpu_tuning *tuning, uint32_t vertices)
{
    return records_bytes(tuning, vertices);
}

static void key_by_shortfall(void *context, struct team_range numbers)
{
    const struct vertex_table *table = context;
    for (uint32_t number = numbers.begin; number < numbers.end; number++) {
        uint32_t vertex = dag_graph_vertex(table->dag, number);
        table->records.items[id_place_of(table->places, vertex)] =
            (struct record){table->triangles - table->per_vertex[number], vertex};
    }
}

static void copy_rows(void *context, struct team_range range)
{
    const struct vertex_table *table = context;
    const struct chunk *rows = table->rows;
    uint32_t *vertices = rows->columns[VERTEX_COLUMN].values;
    uint64_t *triangles = rows->columns[VERTEX_TRIANGLES_COLUMN].values;
    double *clustering = rows->columns[CLUSTERING_COLUMN].values;
    for (uint64_t row = range.begin; row < range.end; row++) {
        struct record record = table->records.items[rows->first + row];
        vertices[row] = record.value;
        triangles[row] = table->triangles - record.key;
        clustering[row] = clustering_of(triangles[row], table->dag->degrees[record.value]);
    }
}

bool vertex_rows_fill(struct call *call, const struct dag *dag, const uint64_t *per_vertex,
                      uint64_t triangles, struct id_places places, const struct chunk *rows)
{
    struct arrays scratch = {0};
    struct vertex_table table = {
        dag, per_vertex, triangles, places, records_add(call, &scratch, dag->csr.vertices), rows};
    bool ok = team_for(call, dag->csr.vertices, key_by_shortfall, &table) &&
              records_sort(call, &table.records, triangles) &&
              team_for(call, rows->count, copy_rows, &table);
    arrays_free(call, &scratch);
    return ok;
}
