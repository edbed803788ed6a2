/* What the reader of a format is given and must do. To add a format, write such a function in
 * formats/, give it a row in the table of io/read/read.c, and take its refusal out of foreign.c. */
#pragma once

#include "io/read/collect/finish.h"
#include "io/read/text/head.h"
#include "runtime/mix.h"

/* Reads from a filled head to the end of the text. Leaves vertex numbers, their count and the
 * direction in the collection's edges, and the ids, any labels and weights and its decisions in
 * `result`; or leaves the ids and weights to finish_rows(). */
typedef bool format_reader(struct head *head, const struct read_options *options,
                           struct collection *collection, struct read_result *result,
                           struct error *err);

/* Whether a filled head, which holds a line or more, starts a text of this format. */
typedef bool format_test(const struct head *head);

/* Edge lists, CSV and TSV. */
format_reader read_table;

format_reader read_matrix_market;
format_test starts_as_matrix_market;
comment_test is_matrix_market_banner;

format_reader read_tve;
format_test starts_as_tve;

format_reader read_dimacs;
format_test starts_as_dimacs;
/* Whether the first of `lines` is the p line of a graph. */
bool is_dimacs_problem(const struct lines *lines);

format_reader read_metis;
format_test starts_as_metis; /* It may be an edge list as well. */

format_reader read_lad;
format_reader read_adjlist;

/* Unlike the rest, these get a head whose source has given only the magic. */
format_reader read_npy_edges, read_arrow_edges;

/* For edges that hold vertex numbers already: their ids are `first`, `first` + 1 and so on. */
static inline bool declare_vertices(struct collection *collection, int64_t first, uint32_t count,
                                    struct read_result *result, struct error *err)
{
    collection->edges.vertices = count;
    result->ids = ids_range(first, count);
    return result->ids || error_no_host_memory(err);
}

/* Tells in constant memory whether every edge was listed from both of its ends: the balances of
 * its arcs then add up to 0, and otherwise only by a chance of about 1 in 2^64. An arc's is the
 * opposite of that of the reverse arc with the same `value`, and so 0 for a loop. */
static inline uint64_t arc_balance(uint64_t from, uint64_t to, uint64_t value)
{
    uint64_t edge = from < to ? from << 32 | to : to << 32 | from;
    return mix_bits(edge + mix_bits(value)) * (uint64_t)((from < to) - (to < from));
}
