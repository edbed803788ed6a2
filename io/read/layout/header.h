/* Finds where a table's titles and header end and its rows begin. */
#pragma once

#include "io/read/layout/sample.h"

/* The sample's rows are titles, then the header unless it is NULL, then data. */
struct preamble {
    const struct row *header, *data;
    bool header_is_evident; /* It could not be data, here or further down. */
};

bool find_preamble(const struct sample *sample, struct preamble *preamble, struct error *err);

/* A batch is often too short to confirm a guess. This refuses to pass over a row of one that, by
 * the graph's ids, could be data, unless the options call it a header. */
bool check_preamble(const struct sample *sample, const struct preamble *preamble,
                    const uint32_t columns[2], struct error *err);

/* The first row that names both columns, in the usual words or as the options do; or NULL. */
const struct row *find_named_header(const struct sample *sample);

/* Whether the rows start with a number that the header has no name for, as pandas and R write. */
bool has_row_numbers(const struct sample *sample, const struct row *header);
