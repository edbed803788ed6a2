/* Ids as a table spells them: after a prefix, or guarded against spreadsheets. */
#pragma once

#include "io/read/text/row.h"

/* The id that `prefix`, which may be NULL, and the field spell together. Its text is put in `room`,
 * and the field is left as it is. False if the field is empty or the two are too long. */
bool field_to_prefixed_id(struct field field, const char *prefix, char room[MAX_ID_TEXT_BYTES],
                          struct id *id);

/* Takes off the apostrophe that CSV output puts before a name such as @ada, if it has one. */
struct field without_formula_guard(struct field field);
