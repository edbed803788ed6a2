#include "jobs/match/tally.h"

#include <stdlib.h>

/* Peers add words of 32 bits without carries, so a cell travels as parts that leave room. */
enum { PART_BITS = 16, PARTS = 4, WINDOW_CELLS = 1 << 18 };

bool tally_overflows(struct error *err)
{
    return error_set(err, ERR_TOO_LARGE,
                     "the count at some vertex is past 2^63 - 1, which a column cannot hold; leave "
                     "out 'per' for the whole graph's");
}

int tally_source(const struct match_query *query, uint32_t table_column)
{
    const struct tally_query *tally = &query->tally;
    bool is_of_matches = tally->rows == ROWS_OF_MATCHES;
    uint32_t index = table_column - 1 - is_of_matches;
    if (index >= (is_of_matches ? (uint32_t)query->plan->vertices : tally->columns))
        return NOT_TALLIED;
    return is_of_matches ? tally->column_of[index] : (int)index;
}

void tally_settled(const struct match_query *query, struct match_run *run, uint64_t rows,
                   uint128_t memberships)
{
    run->base.has_unsettled_rows = false;
    if (query->tally.rows != ROWS_OF_MATCHES)
        return;
    run->base.total_rows = rows;
    run->subgraphs = count_of(memberships / (uint32_t)query->plan->vertices);
}

bool tally_add_up(struct peers *peers, uint64_t *cells, uint64_t count, struct error *err)
{
    uint32_t *parts = malloc((smaller(count, WINDOW_CELLS) + 1) * PARTS * sizeof *parts);
    bool ok = parts || error_no_host_memory(err);
    for (uint64_t length; parts && ok && count; cells += length, count -= length) {
        length = smaller(count, WINDOW_CELLS);
        for (uint64_t i = 0; i < length * PARTS; i++)
            parts[i] = (uint16_t)(cells[i / PARTS] >> i % PARTS * PART_BITS);
        ok = peers->add_up(peers, parts, length * PARTS, err);
        for (uint64_t i = 0; i < length * PARTS; i++)
            cells[i / PARTS] = (i % PARTS ? cells[i / PARTS] : 0) +
                               ((uint64_t)parts[i] << i % PARTS * PART_BITS);
    }
    free(parts);
    return ok;
}
