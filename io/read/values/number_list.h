/* Gathers written numbers in the first of int64, uint64 and float64 that holds them all, or in a
 * type that is given. */
#pragma once

#include "io/read/text/decimal.h"
#include "io/read/values/numbers.h"

/* Starts as `{.array = {.type = NUMBER_INT64, .budget = budget}}`, or with any type and
 * `keeps_type`. The caller frees the array. */
struct number_list {
    struct number_array array;
    bool keeps_type, has_negative;
    struct decimal_marks marks;

    /* The first integer that a double would round; on line 0 if there is none. */
    uint64_t inexact_line;
    struct quoted inexact;
};

bool number_list_add(struct number_list *list, struct field field, uint64_t line,
                     struct error *err);
