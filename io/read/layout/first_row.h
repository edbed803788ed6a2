/* A table's first row may be no edge although it is shaped like one. Only the whole table can tell,
 * so the row is noted before the others are read and judged afterwards. */
#pragma once

#include "io/read/layout/layout.h"

struct first_row {
    uint64_t line;
    uint64_t vertices, edges; /* If it could be "VERTICES EDGES" or "ROWS COLUMNS ENTRIES". */

    bool could_be_header, counts_columns; /* The second if it is like "0,1". */
    struct quoted text;
    struct id ends[2];
    char names[2][MAX_ID_TEXT_BYTES];
};

/* `lines` start where the edges do. */
void first_row_note(struct first_row *first, struct lines lines, const struct layout *layout);

/* Whether there is anything to judge. `rows` includes those that were skipped. */
bool first_row_is_in_doubt(const struct first_row *first, uint64_t rows);

/* For edges that have been numbered by `result->ids`. Fails if the row gave their sizes or
 * numbered their columns, and adds a warning if it may have named those. */
bool first_row_judge(const struct first_row *first, const struct edge_list *edges,
                     const struct control *control, struct read_result *result, struct error *err);
