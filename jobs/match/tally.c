#include "jobs/match/tally.h"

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
