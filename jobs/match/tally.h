/* What both engines do alike with a tally: see struct tally_query. It has a column after another,
 * each by the graph's own numbers. */
#pragma once

#include "jobs/match/match.h"

/* The most that a cell may hold, so that every client and format can read it. */
#define MOST_IN_TALLY ((uint64_t)INT64_MAX)

/* The columns of the table before the tally's own. */
enum { TALLY_VERTEX_COLUMN, TALLY_SUBGRAPHS_COLUMN };

/* One that does not fit is left as a cell that is refused once the rows are settled. */
PORTABLE_FUNCTION uint64_t tally_cell(uint128_t embeddings, uint64_t symmetries)
{
    if (!(embeddings >> 64))
        return (uint64_t)embeddings / symmetries;
    return embeddings / symmetries >> 64 ? UINT64_MAX : (uint64_t)(embeddings / symmetries);
}

/* The greatest number in a vertex's row. `cells` starts at its cell in the first column. */
PORTABLE_FUNCTION uint128_t tally_greatest(const uint64_t *cells, uint64_t vertices,
                                           uint32_t columns, enum tally_rows rows)
{
    uint128_t greatest = 0;
    for (uint32_t column = 0; column < columns; column++) {
        uint64_t cell = cells[column * vertices];
        greatest = rows == ROWS_OF_MATCHES ? greatest + cell : cell > greatest ? cell : greatest;
    }
    return greatest;
}

/* Returns false. */
bool tally_overflows(struct error *err);

/* Which of the tally's columns the table's column shows; NOT_TALLIED if there is none such. */
enum { NOT_TALLIED = -1 };
int tally_source(const struct match_query *query, uint32_t table_column);

/* Until they are settled, every vertex may have a row. */
static inline void tally_opened(struct match_run *run, const struct graph *graph)
{
    run->base.total_rows = graph->vertices;
    run->base.has_unsettled_rows = true;
}

/* Sets the run's rows and subgraphs, from how many of the greatest numbers are not 0, and their
 * sum.
 */
void tally_settled(const struct match_query *query, struct match_run *run, uint64_t rows,
                   uint128_t memberships);
