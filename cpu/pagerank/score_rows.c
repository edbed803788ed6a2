/* Scores are put in the order of the vertices' places, which a stable sort keeps for ties. */
#include "cpu/pagerank/score_rows.h"

#include "cpu/sort/keys.h"
#include "jobs/pagerank/pagerank.h"

struct score_table {
    const struct sweep *sweep;
    struct id_places places;
    const struct chunk *rows;
    struct sort_job sort;
};

static enum number_type score_type(bool precise)
{
    return precise ? NUMBER_FLOAT64 : NUMBER_FLOAT32;
}

uint64_t score_rows_bytes(const struct cpu_tuning *tuning, uint32_t vertices, bool precise)
{
    enum number_type type = score_type(precise);
    return array_bytes(vertices, number_bytes(type)) + array_bytes(vertices, sizeof(uint32_t)) +
           keys_sort_bytes(tuning, type, vertices, true);
}

static void key_by_score(void *context, struct team_range vertices)
{
    const struct score_table *table = context;
    const struct sweep *sweep = table->sweep;
    for (uint32_t vertex = vertices.begin; vertex < vertices.end; vertex++)
        score_put(table->sort.keys, id_place_of(table->places, vertex),
                  score_at(sweep->scores, sweep->pull->numbers[vertex], sweep->precise),
                  sweep->precise);
}

static void copy_rows(void *context, struct team_range range)
{
    const struct score_table *table = context;
    const struct chunk *rows = table->rows;
    uint32_t *vertices = rows->columns[SCORED_VERTEX_COLUMN].values;
    double *scores = rows->columns[SCORE_COLUMN].values;
    for (uint64_t row = range.begin; row < range.end; row++) {
        vertices[row] = id_vertex_at(table->places, table->sort.order[rows->first + row]);
        scores[row] = score_at(table->sort.keys, rows->first + row, table->sweep->precise);
    }
}

bool score_rows_fill(struct call *call, const struct sweep *sweep, struct id_places places,
                     const struct chunk *rows)
{
    uint32_t vertices = sweep->pull->sources.vertices;
    struct arrays scratch = {0};
    struct score_table table = {sweep, places, rows,
                                .sort = {score_type(sweep->precise), true, .count = vertices}};
    table.sort.keys = arrays_add(call, &scratch, vertices, number_bytes(table.sort.type));
    table.sort.order = arrays_add(call, &scratch, vertices, sizeof *table.sort.order);
    bool ok = team_for(call, vertices, key_by_score, &table) && keys_sort(call, &table.sort) &&
              team_for(call, rows->count, copy_rows, &table);
    arrays_free(call, &scratch);
    return ok;
}
