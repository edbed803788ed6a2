/* The first rows of a table as one separator splits them: the evidence for every guess about it. */
#pragma once

#include "io/read/text/comments.h"

enum { SAMPLE_ROWS = 200, MOST_TITLE_ROWS = 20, FEW_ROWS = 20 };

struct sample {
    struct lines lines;
    const struct table_kind *kind;
    char separator;
    struct row rows[SAMPLE_ROWS]; /* Ended; without comments and rows that hold nothing. */
    struct row *end;
    uint32_t usual_fields, usual_width; /* Of most rows. */
    uint32_t margin;                    /* Leading columns that are empty in every row. */
    uint32_t columns[2];                /* Those of the ids, unless a header says otherwise. */
    struct row comment; /* Just above the first row, if it has a word for each column; or zeroed. */
    struct row_shape shape;
};

void sample_take(struct sample *sample, const struct table_kind *kind, const struct lines *lines,
                 char separator);

/* Drops the rows from `first` on that are badly quoted or have one field, and those of an unusual
 * width if most have the usual one. */
void sample_drop_odd_rows(struct sample *sample, const struct row *first);

/* Whether the text in either column of the row is found in those columns of another row, as
 * ids are and the names of columns are not. */
bool sample_recurs(const struct sample *sample, const struct row *row, const uint32_t columns[2]);

/* Whether a column holds numbers or dates from `first` on. */
bool sample_has_numbers(const struct sample *sample, const struct row *first, uint32_t column);

/* False if the names hold the blanks that separate the rows, so that their places mean nothing. */
bool sample_lines_up(const struct sample *sample, const struct row *header);
