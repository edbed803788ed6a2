/* One id of a vertex, or one label, as the user wrote it.
 *
 * An id is its exact text. Text that is the plain decimal form of a signed 64-bit integer (no
 * leading zero or plus sign, not "-0") is an integer id; all else is a name. Ids are ordered:
 * integers by value, then names by their bytes. */
#pragma once

#include "runtime/error.h"

#include <string.h>

enum { MAX_ID_TEXT_BYTES = 4096 };

struct id {
    const char *name; /* Valid UTF-8 without NUL, not terminated; NULL for an integer id. */
    size_t length;
    int64_t integer;
};

/* The id that `text` spells: an integer, or a name that points at `text`. */
struct id id_from_text(const char *text, size_t length);

/* Negative, zero or positive, by the order of ids. Neither may be a name for an integer. */
static inline int id_compare(struct id a, struct id b)
{
    if (!a.name && !b.name)
        return (a.integer > b.integer) - (a.integer < b.integer);
    if (!a.name || !b.name)
        return a.name ? 1 : -1;
    int order = memcmp(a.name, b.name, a.length < b.length ? a.length : b.length);
    return order ? order : (a.length > b.length) - (a.length < b.length);
}

enum { INTEGER_TEXT_BYTES = sizeof "-9223372036854775808" };

/* The id's text, which for an integer is written into `digits`. */
struct id id_as_name(struct id id, char digits[INTEGER_TEXT_BYTES]);

/* What keeps a name from being an id or a label, as the end of a sentence about it, or NULL. */
const char *id_name_fault(const char *name, size_t length);

/* Turns a name that spells an integer into that integer. Returns the fault of any other name. */
const char *id_settle(struct id *id);

/* Whether a spreadsheet would run this name, so that in CSV an apostrophe must go before it.
 * Apostrophes at its start are passed over, so the answer is the same once it has one more, and
 * taking one off every cell for which this holds gives the names back. */
bool id_starts_like_formula(struct id name);

struct quoted quote_id(struct id id);
/* As error_name_missing(), for a vertex. */
bool error_name_vertex(struct error *err, struct id id);
