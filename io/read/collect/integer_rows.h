/* The fast paths: rows that start with two plainly written integers. They take only what the
 * general parser would take in the same way, and leave it all else, including every error. */
#pragma once

#include "io/read/collect/collection.h"
#include "io/read/text/lines.h"

struct integer_rows {
    char separator;
    char tag;               /* If not 0, a field of this one letter comes before the integers. */
    uint32_t lowest, count; /* The integers to take. Each is stored less `lowest`. */
    bool needs_third_field;
    bool only_zero_follows; /* A row with any other third field is left. */
    uint32_t most_fields;   /* Not looked at where blanks separate. */
};

/* Moves `lines` on to their end, or to the first row that is not of this kind. */
bool take_integer_rows(const struct integer_rows *kind, struct lines *lines,
                       struct collector *collector, struct error *err);

/* Likewise for rows of two ids of up to 64 bits, then a weight if `weighted`, and nothing else. The
 * separator must be no part of a number. */
bool take_number_rows(char separator, bool weighted, struct lines *lines,
                      struct collector *collector, struct error *err);
