/* Ids and labels as text: which are allowed, and how they are written. */
#pragma once

#include "graph/ids_table.h"

/* What keeps a name from being an id or a label, as the end of a sentence about it, or NULL. */
const char *id_name_fault(const char *name, size_t length);

/* Turns a name that spells an integer into that integer. Returns the fault of any other name. */
const char *id_settle(struct id *id);

enum { INTEGER_TEXT_BYTES = sizeof "-9223372036854775808" };

/* The id's text, which for an integer is written into `digits`. */
struct id id_as_name(struct id id, char digits[INTEGER_TEXT_BYTES]);

struct quoted quote_id(struct id id);
