/* The start of a text, held so that a format can be recognised and its preamble read. */
#pragma once

#include "graph/read/row.h"
#include "graph/read/source.h"

/* Starts as `{.source = source, .budget = budget, .lines.number = 1}`. */
struct head {
    struct source *source;
    struct budget *budget;

    /* What has not been used yet. A reader uses lines by moving `at` and `number` on. */
    struct lines lines;
    /* Nothing follows `lines`: the input has ended, or their last is too long to be read. */
    bool complete;

    char *buffer;
    size_t length;   /* In `buffer`, with the part of a line that follows `lines`. */
    uint64_t offset; /* In the source, of the next byte. */
};

/* Reads until `lines` is complete or is a fair sample. Pointers into it do not outlast this. */
bool head_fill(struct head *head, struct error *err);

/* Tells which of the comments before the first row must not be passed over. */
typedef bool comment_test(const struct lines *lines);

/* Fills the head, and passes over comments and blank lines until the first of `lines` is a row,
 * the line just above one, or a comment for which `keep` (may be NULL) is true. */
bool head_skip_comments(struct head *head, comment_test *keep, struct error *err);

/* For reading in order: takes the next row that holds anything, ended and checked. It lasts until
 * the next call. At the end of the text, `row->filled` is 0. */
bool head_next_row(struct head *head, char separator, struct row *row, struct error *err);

void head_free(struct head *head);
