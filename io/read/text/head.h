/* The start of a text, held so that a format can be recognised and its preamble read. */
#pragma once

#include "io/read/source/magic.h"
#include "io/read/text/comments.h"

struct head {
    struct source *source;
    struct budget *budget;
    struct magic magic;
    bool takes_long_lines;

    /* What has not been used yet. A reader uses lines by moving `at` and `number` on. */
    struct lines lines;
    /* Nothing follows `lines`: the input has ended, or their last is too long to be read. */
    bool complete;
    bool is_cut;       /* It is complete because of a line that is too long. */
    uint64_t comments; /* Passed over so far. */

    char *buffer;
    size_t length;   /* In `buffer`, with the part of a line that follows `lines`. */
    uint64_t offset; /* In the source, of the next byte. */
};

/* Reads nothing yet. On failure there is nothing to close. */
bool head_open(struct head *head, const struct descriptor *input, struct budget *budget,
               struct control *control, struct error *err);
/* `ok` is whether the reading went well, and so is the result. The source may still turn it
 * into a failure, or give a better cause for one. */
bool head_close(struct head *head, bool ok, struct error *err);

/* After a failure, as source_move_on(). If true, the head is as if it had just been opened. */
bool head_move_on(struct head *head, struct error *err);

/* Before the first head_fill(): sets `magic`. If the content is text, this is its encoding, which
 * may be NULL for UTF-8. A binary format's reader takes the rest from the source. */
bool head_begin(struct head *head, const char *encoding, struct error *err);

/* From now on only the budget limits a line. One that was cut comes again with the next fill. */
void head_take_long_lines(struct head *head);

/* Reads until `lines` is complete or holds enough to guess a layout from. Pointers into it do not
 * outlast this. */
bool head_fill(struct head *head, struct error *err);
/* The same, until `lines` has at least so many bytes. */
bool head_fill_to(struct head *head, size_t bytes, struct error *err);

/* Tells which of the comments before the first row must not be passed over. */
typedef bool comment_test(const struct lines *lines);

/* Fills the head, and passes over comments and blank lines until the first of `lines` is a row,
 * the line just above one, or a comment for which `keep` (may be NULL) is true. With
 * `may_be_rows` it also stops at a comment that starts as an id such as #hashtag does. */
bool head_skip_comments(struct head *head, comment_test *keep, bool may_be_rows, struct error *err);

/* Passes over the lines down to the end of this row of theirs, and counts the comments. */
void head_skip_to(struct head *head, const struct row *last);

/* For reading in order: takes the next row that holds anything, ended and checked. It lasts until
 * the next call. At the end of the text, `row->filled` is 0. Without a `shape`, every line
 * that starts with # or % is a comment. */
bool head_next_row(struct head *head, char separator, const struct row_shape *shape,
                   struct row *row, struct error *err);

/* After head_skip_comments(): whether the text has no row. */
static inline bool head_is_empty(const struct head *head)
{
    return head->complete && head->lines.at == head->lines.end;
}
