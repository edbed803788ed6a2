/* What the reader of a format is given and must do. To add a format, write such a function, give
 * it a row in the table of read.c, and take its refusal out of foreign.c. */
#pragma once

#include "graph/read/collection.h"
#include "graph/read/head.h"
#include "graph/read/read.h"

/* Reads from a filled head to the end of the text. Leaves vertex numbers, their count and the
 * direction in the collection's edges, and the ids, any labels and weights and its decisions in
 * `result`. */
typedef bool format_reader(struct head *head, const struct read_options *options,
                           struct collection *collection, struct read_result *result,
                           struct error *err);

/* Edge lists, CSV and TSV. */
format_reader read_table;

format_reader read_matrix_market;
comment_test is_matrix_market_banner;

format_reader read_tve;
bool starts_as_tve(const struct lines *start);

format_reader read_lad;

/* For a text without a row, a header or a size. It is what a failed export leaves, and as an empty
 * graph it could replace a good one. */
static inline bool error_no_rows(struct error *err)
{
    return error_set(err, ERR_BAD_INPUT,
                     "the input is empty or holds only comments and blank rows; check what wrote "
                     "it, or give it a header if it is meant to be empty");
}
