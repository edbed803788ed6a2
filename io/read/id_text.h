/* Ids and labels as text: which are allowed, and how they are written. */
#pragma once

#include "graph/ids_table.h"
#include "io/read/read.h"
#include "io/read/row.h"

/* What keeps a name from being an id or a label, as the end of a sentence about it, or NULL. */
const char *id_name_fault(const char *name, size_t length);

/* Turns a name that spells an integer into that integer. Returns the fault of any other name. */
const char *id_settle(struct id *id);

/* The id that `prefix`, which may be NULL, and the field spell together. Its text is put in `room`,
 * and the field is left as it is. False if the field is empty or the two are too long. */
bool field_to_prefixed_id(struct field field, const char *prefix, char room[READ_MAX_ID_BYTES],
                          struct id *id);

/* Takes off the apostrophe that CSV output puts before a name such as @ada, if it has one. */
struct field without_formula_guard(struct field field);

struct quoted quote_id(struct id id);
/* As error_name_missing(), for a vertex. */
bool error_name_vertex(struct error *err, struct id id);
