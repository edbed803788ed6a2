/* Everything that is decided about a table of edges or of vertices before its rows are read. */
#pragma once

#include "io/read/comments.h"
#include "io/read/head.h"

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
    bool width_is_strict; /* No such row is to be trusted. */
    struct row_shape shape;
    bool has_integers, quotes_names; /* Some ids are the former; all names are in quotes. */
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

/* Also moves the head past the titles and the header. `kind` must outlive the layout.
 * `found` is the separator if the caller has found it, and otherwise 0. */
bool find_layout(struct head *head, const struct table_kind *kind, char found,
                 struct layout *layout, struct error *err);

/* Finds the columns that the options choose. `header` may be NULL, or on line 0 if not text. */
bool use_chosen_columns(const struct row *header, const struct table_kind *kind,
                        uint32_t columns[3], struct error *err);
bool repeats_header(const struct layout *layout, const struct field fields[2]);
/* Adds such rows to the result's count, with a warning, since any may have been data. */
void report_repeated_headers(const struct skipped_rows *headers, enum read_warning warning,
                             struct read_result *result);

/* What a wrong guess at the separator would leave: an arrow, "12," for 12, or half of "(1, 2)". */
bool looks_badly_split(const struct layout *layout, struct field field);
