/* Everything that is decided about a table of edges or of vertices before its rows are read. */
#pragma once

#include "io/read/result.h"
#include "io/read/text/comments.h"
#include "io/read/text/head.h"

enum { ID_COLUMN, VALUE_COLUMN }; /* Of a table of vertices. */

struct layout {
    char separator;
    bool separator_guessed;
    bool has_header;
    uint64_t title_lines;

    uint32_t columns[3];        /* Source, target and weight; or a vertex's id and value. */
    struct column_used used[3]; /* The same for the reply. */
    bool weighted;
    /* Of the rows in which the weight was found; 0 if the user chose its column. */
    uint32_t weighted_width;
    /* A row with more fields than this may have a separator inside an id. */
    uint32_t width;
    bool width_is_strict; /* So every wider row is an error. */
    struct row_shape shape;
    bool has_integers, quotes_names;           /* Some ids are integers; all names are in quotes. */
    char id_spaces[2][READ_COLUMN_NAME_BYTES]; /* As in `struct read_result`. */
    /* Unless the ends were chosen or named, they could be any of the first `open_width` columns but
     * those whose names give them a bit in `attributes`. */
    uint32_t open_width, attributes;

    /* A row that has these, quoted alike, is the header of a file that was joined on. */
    struct {
        char text[READ_COLUMN_NAME_BYTES]; /* Empty if unknown. */
        bool quoted;
    } header_names[2];
};

bool repeats_header(const struct layout *layout, const struct field fields[2]);
/* Adds such rows to the result's count, with a warning, since any may have been data. */
void report_repeated_headers(const struct skipped_rows *headers, enum read_warning warning,
                             struct read_result *result);

/* What a wrong guess at the separator would leave: an arrow, "12," for 12, or half of "(1, 2)". */
bool looks_badly_split(const struct layout *layout, struct field field);

/* Whether it is a missing value as R writes one: a bare NA, where every name is in quotes. */
bool cell_is_missing(const struct layout *layout, struct field cell);

/* What keeps a cell that is not empty from being an id, as the end of a sentence about it, or NULL.
 */
const char *cell_fault(const struct layout *layout, struct field cell);
