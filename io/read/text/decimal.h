/* Real numbers as people write them, with a point or a comma. "1,234" may be either 1.234 or 1234,
 * so it is read as the first, and the file as a whole must then confirm that. */
#pragma once

#include "io/read/text/row.h"

enum decimal_mark { MARK_POINT, MARK_COMMA, MARK_KINDS };

/* The first number with each kind of mark. A line of 0 means none. Starts zeroed. */
struct decimal_marks {
    struct mark_use {
        uint64_t line;
        char text[sizeof "-123,456"];
    } sure[MARK_KINDS], doubtful[MARK_KINDS]; /* A doubtful one could set off thousands. */
};

/* These two return NULL, or what is wrong with the field as the end of a sentence about it. Lines
 * must come in rising order. A real may be nan or inf. */
const char *field_to_real(struct field field, uint64_t line, struct decimal_marks *marks,
                          double *value);
const char *field_to_weight(struct field field, uint64_t line, struct decimal_marks *marks,
                            double *weight);

/* For a field that field_to_real() has accepted. Exact for every 64-bit integer, however written.
 */
long double field_to_long_real(struct field field);

/* Whether it is a word that programs write in a column of numbers, such as -inf or NA. */
bool field_stands_for_number(struct field field);

/* Fails unless the number is finite and not negative. */
bool check_weight(double weight, struct error *err);

void decimal_marks_merge(struct decimal_marks *into, const struct decimal_marks *from);

/* Once the whole file has been read: fails if a number in it is ambiguous. */
bool decimal_marks_check(const struct decimal_marks *marks, char separator, struct error *err);
