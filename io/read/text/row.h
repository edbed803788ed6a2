/* Splits a row into fields, with the quoting of RFC 4180. Only a quoted field can hold a line end,
 * and only where the separator is not SEPARATOR_BLANKS. */
#pragma once

#include "graph/id.h"
#include "io/read/text/lines.h"

enum { SEPARATOR_BLANKS = ' ' }; /* Any run of spaces and tabs. */

/* Without the blanks or the quotes round it. */
struct field {
    char *text;
    size_t length;
    bool quoted;
};

enum row_fault { ROW_SOUND, ROW_OPEN_QUOTE, ROW_TEXT_AFTER_QUOTE };

struct row {
    struct lines rest; /* Once the row has ended, the lines after it. */
    char *start;
    char *mark; /* The # or % that it starts with, if any. */
    uint64_t line;
    char separator;
    bool ended;
    bool has_only_ids; /* So that a #word after the second field is no remark. */
    enum row_fault fault;

    /* Of the fields so far: all, those that are not empty, and those up to the last such. */
    uint32_t fields, filled, width;
    uint32_t margin; /* The empty fields before the first that is not. */
};

/* Where the text of the first of `lines` starts, after any byte-order mark and blanks. */
char *line_content(const struct lines *lines);
bool is_comment_mark(char byte);

/* The first row of `lines`, which must not be empty. A comment or a blank line has no fields. */
struct row row_begin(const struct lines *lines, char separator);

/* The row from its start again, and as data even if it is a comment. */
struct row row_again(const struct row *row);
/* What follows the marks of a comment, as a row that has been read to its end. */
struct row row_after_mark(const struct row *row);
/* Whether text follows a comment's marks with no blank between, as in #hashtag. */
bool starts_like_id(const char *mark);

/* False once the row has ended. */
bool row_next(struct row *row, struct field *field);

void row_finish(struct row *row); /* Reads it to its end. */

/* The row that row_begin() would give, read to its end. */
struct row row_measure(const struct lines *lines, char separator);

/* Takes rows off `lines` up to one that holds anything, and gives that; else one with none. */
struct row row_take_filled(struct lines *lines, char separator);

/* For a row that has ended: fails if it is badly quoted or too long. */
bool row_check(const struct row *row, struct error *err);
bool row_is_too_long(const struct row *row);

/* Of an ended row. Empty if it has no such column. */
struct field row_field(const struct row *row, uint32_t column);
/* How many of the two columns hold numbers. */
int row_numbers(const struct row *row, const uint32_t columns[2]);

/* Takes a row off `lines` and checks it, keeping `count` fields; missing ones are empty. */
bool split_at_blanks(struct lines *lines, struct field *fields, size_t count, struct row *row,
                     struct error *err);

/* Whether the row is nothing but separators, perhaps of another kind than it was split at. */
bool is_only_separators(const struct row *row);

/* The length of the whole rows at the start of `lines`. */
size_t whole_rows_length(const struct lines *lines, char separator);

/* Turns each doubled quote into one, in place. */
void field_unescape(struct field *field);

/* Unescapes the text, so the row cannot be read again. An empty field gives an empty name. */
struct id field_to_id(struct field field);

/* Whether it is a decimal number, with a point or a comma and an exponent allowed. */
bool field_is_number(struct field field);

/* Whether it starts as 2024-05-31, 31/05/2024 or 12:30:00 does. */
bool field_is_date(struct field field);
bool field_holds(struct field field, char byte);

/* Whether it is nothing but digits. `*value` stops at UINT64_MAX. */
bool field_to_count(struct field field, uint64_t *value);

/* Whether it is what a spreadsheet writes for a formula that failed, such as #N/A. */
bool field_is_failed_formula(struct field field);

/* Whether it is a usual word for a value that is not there, such as NA or NULL. */
bool field_is_missing_value(struct field field);

/* These two ignore the case of ASCII letters. `words` have a space between them. */
bool field_is_word(struct field field, const char *word);
bool field_is_any(struct field field, const char *words);
bool fields_equal(struct field a, struct field b);

struct quoted quote_field(struct field field);
struct quoted quote_line(char *start);

/* The id that `prefix`, which may be NULL, and the field spell together. Its text is put in `room`,
 * and the field is left as it is. False if the field is empty or the two are too long. */
bool field_to_prefixed_id(struct field field, const char *prefix, char room[MAX_ID_TEXT_BYTES],
                          struct id *id);

/* Takes off the apostrophe that CSV output puts before a name such as @ada, if it has one. */
struct field without_formula_guard(struct field field);
struct id id_without_formula_guard(struct id id);
