/* Everything that is decided about a table before its edges are read. */
#pragma once

#include "graph/read/read.h"
#include "graph/read/row.h"

enum { REPEATABLE_NAME_BYTES = 64 };

struct layout {
    char separator;
    bool separator_guessed;
    bool has_separator_line;
    bool has_header;
    uint64_t title_lines;

    uint32_t columns[3]; /* Source, target and weight; or a vertex's id and value. */
    char column_names[3][READ_COLUMN_NAME_BYTES]; /* As in `struct column_used`. */
    bool weighted;
    /* Of the rows in which the weight was found; 0 if the user chose its column. */
    uint32_t weighted_width;
    /* A row with more fields than this may have a separator inside an id. */
    uint32_t width;
    bool width_is_strict; /* No such row is to be trusted. */

    /* A row that has these, quoted alike, is the header of a file that was joined on. */
    struct {
        char text[REPEATABLE_NAME_BYTES]; /* Empty if unknown. */
        bool quoted;
    } header_names[2];
};

/* Also moves `lines` past the titles and the header. `complete` says that nothing follows them. */
bool find_layout(struct lines *lines, bool complete, const struct read_options *options,
                 struct layout *layout, struct error *err);

/* Notes what the header has in the layout's columns, for repeats_header(). */
void keep_header_names(const struct row *header, struct layout *layout);
bool repeats_header(const struct layout *layout, const struct field fields[2]);

/* What a wrong guess at the separator would leave: an arrow, "12," for 12, or half of "(1, 2)". */
bool looks_badly_split(const struct layout *layout, struct field field);
