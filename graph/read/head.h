/* The start of a text, held so that a format can be recognised and its preamble read. */
#pragma once

#include "graph/read/row.h"
#include "graph/read/source.h"

struct head {
    struct source *source;
    struct budget *budget;
    bool takes_long_lines; /* Only the budget limits them. Set before the first head_fill(). */

    /* What has not been used yet. A reader uses lines by moving `at` and `number` on. */
    struct lines lines;
    /* Nothing follows `lines`: the input has ended, or their last is too long to be read. */
    bool complete;

    char *buffer;
    size_t length;   /* In `buffer`, with the part of a line that follows `lines`. */
    uint64_t offset; /* In the source, of the next byte. */
};

/* Reads nothing yet. On failure there is nothing to close. */
bool head_open(struct head *head, const struct descriptor *input, struct budget *budget,
               struct control *control, struct error *err);
/* `ok` is whether the reading went well, and so is the result. The source has the last word, both
 * on that and on the cause of a failure. */
bool head_close(struct head *head, bool ok, struct error *err);

/* Before the first head_fill(): starts the text with bytes that were already read from the source.
 */
bool head_put_back(struct head *head, const char *bytes, size_t length, struct error *err);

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
