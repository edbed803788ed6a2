#include "cpu/match/tally.h"

#include "cpu/runtime/team.h"
#include "cpu/sort/records.h"
#include "runtime/wide_sum.h"

enum { MOST_LISTED_CELLS = 1 << 20, LEAST_LISTED_ROWS = 16, WINDOW_CELLS = 1 << 12 };

static uint64_t listed_rows(const struct match_query *query)
{
    uint64_t cells = smaller(query->spare_bytes / sizeof(uint32_t) / 2, MOST_LISTED_CELLS);
    return larger(cells / (uint64_t)query->plan->vertices, LEAST_LISTED_ROWS);
}

uint64_t tally_bytes(const struct cpu_tuning *tuning, const struct graph *graph,
                     const struct match_query *query)
{
    if (!query->tally.columns)
        return 0;
    return array_bytes((uint64_t)query->tally.columns * graph->vertices, sizeof(uint64_t)) +
           array_bytes(listed_rows(query) * (uint64_t)query->plan->vertices, sizeof(uint32_t)) +
           records_bytes(tuning, graph->vertices);
}

void tally_begin(struct call *call, struct arrays *arrays, struct vertex_tally *tally,
                 const struct graph *graph, const struct match_query *query)
{
    uint64_t rows = listed_rows(query), width = (uint64_t)query->plan->vertices;
    *tally = (struct vertex_tally){query, graph->vertices, .listed.capacity = rows};
    tally->cells = arrays_add_zeroed(call, arrays, (uint64_t)query->tally.columns * graph->vertices,
                                     sizeof *tally->cells);
    uint32_t *listed = arrays_add(call, arrays, rows * width, sizeof *listed);
    for (uint64_t i = 0; i < width && listed; i++)
        tally->listed.columns[i].values = listed + i * rows;
}

struct dividing {
    uint64_t *column;
    const uint128_t *values;
    const uint32_t *numbers;
    uint64_t divisor;
};

static void divide_values(void *context, struct team_range vertices)
{
    const struct dividing *dividing = context;
    for (uint64_t vertex = vertices.begin; vertex < vertices.end; vertex++)
        dividing->column[vertex] =
            tally_cell(dividing->values[dividing->numbers[vertex]], dividing->divisor);
}

void tally_set_column(struct call *call, const struct vertex_tally *tally, uint32_t column,
                      const uint128_t *values, uint64_t divisor, const uint32_t *numbers)
{
    struct dividing dividing = {tally->cells + (uint64_t)column * tally->vertices, values, numbers,
                                divisor};
    team_for(call, tally->vertices, divide_values, &dividing);
}

/* Neighbouring rows mostly begin alike, so a run of one vertex is added once. */
static void add_rows(void *context, struct team_range rows)
{
    const struct vertex_tally *tally = context;
    for (int i = 0; i < tally->query->plan->vertices; i++) {
        const uint32_t *vertices = tally->listed.columns[i].values;
        uint64_t *column =
            tally->cells + (uint64_t)tally->query->tally.column_of[i] * tally->vertices;
        for (uint64_t first = rows.begin, end = first; first < rows.end; first = end) {
            while (end < rows.end && vertices[end] == vertices[first])
                end++;
            __atomic_fetch_add(&column[vertices[first]], end - first, __ATOMIC_RELAXED);
        }
    }
}

void tally_add_listed(struct call *call, struct vertex_tally *tally)
{
    team_for_items(call, tally->listed.count, (uint32_t)tally->query->plan->vertices, add_rows,
                   tally);
    tally->listed.count = 0;
}

bool tally_merge(struct call *call, const struct vertex_tally *tally, struct peers *peers)
{
    uint32_t digits[WINDOW_CELLS * WIDE_SUM_DIGITS];
    uint64_t count = (uint64_t)tally->query->tally.columns * tally->vertices;
    for (uint64_t first = 0; first < count && !call->failed; first += WINDOW_CELLS)
        call->failed = !wide_sum(peers, tally->cells + first, smaller(count - first, WINDOW_CELLS),
                                 digits, call->err);
    return !call->failed;
}

static uint128_t greatest_at(const struct vertex_tally *tally, uint32_t vertex)
{
    const struct tally_query *query = &tally->query->tally;
    return tally_greatest(tally->cells + vertex, tally->vertices, query->columns, query->rows);
}

bool tally_settle(struct call *call, struct vertex_tally *tally, struct match_run *run)
{
    uint128_t sum = 0;
    uint64_t rows = 0;
    for (uint32_t vertex = 0; vertex < tally->vertices; vertex++) {
        uint128_t greatest = greatest_at(tally, vertex);
        if (greatest > MOST_IN_TALLY)
            return tally_overflows(call->err);
        if (vertex % call->tuning->grain == 0 && !call_continues(call))
            return false;
        sum += greatest;
        rows += greatest != 0;
        tally->most = larger(tally->most, (uint64_t)greatest);
    }
    tally_settled(tally->query, run, rows, sum);
    return true;
}

struct filling {
    const struct vertex_tally *tally;
    struct records records;
    const struct chunk *rows;
};

/* The sort rises, so a key is a shortfall from the most. It is stable, so ties keep their places.
 */
static void key_by_shortfall(void *context, struct team_range places)
{
    const struct filling *filling = context;
    const struct vertex_tally *tally = filling->tally;
    for (uint32_t place = places.begin; place < places.end; place++) {
        uint32_t vertex = id_vertex_at(tally->query->tally.places, place);
        filling->records.items[place] =
            (struct record){tally->most - (uint64_t)greatest_at(tally, vertex), vertex};
    }
}

static void copy_rows(void *context, struct team_range range)
{
    const struct filling *filling = context;
    const struct vertex_tally *tally = filling->tally;
    const struct vector *columns = filling->rows->columns;
    const struct record *records = filling->records.items + filling->rows->first;
    for (uint64_t row = range.begin; row < range.end; row++) {
        ((uint32_t *)columns[TALLY_VERTEX_COLUMN].values)[row] = (uint32_t)records[row].value;
        if (tally->query->tally.rows == ROWS_OF_MATCHES)
            ((uint64_t *)columns[TALLY_SUBGRAPHS_COLUMN].values)[row] =
                tally->most - records[row].key;
    }
    for (uint32_t column = 0; column < MAX_COLUMNS; column++) {
        int source = tally_source(tally->query, column);
        for (uint64_t row = range.begin; row < range.end && source != NOT_TALLIED; row++)
            ((uint64_t *)columns[column].values)[row] =
                tally->cells[(uint64_t)source * tally->vertices + records[row].value];
    }
}

bool tally_fill_rows(struct call *call, const struct vertex_tally *tally, const struct chunk *rows)
{
    const struct tally_query *query = &tally->query->tally;
    struct arrays scratch = {0};
    struct filling filling = {tally, records_add(call, &scratch, tally->vertices), rows};
    bool ok = team_for_items(call, tally->vertices, query->columns, key_by_shortfall, &filling) &&
              (query->rows == ROWS_OF_ALL || records_sort(call, &filling.records, tally->most)) &&
              team_for_items(call, rows->count, query->columns, copy_rows, &filling);
    arrays_free(call, &scratch);
    return ok;
}
