/* Which texts may be ids and labels. */
#pragma once

#include "graph/ids_table.h"

/* What keeps a name from being an id or a label, as the end of a sentence about it, or NULL. */
const char *id_name_fault(const char *name, size_t length);
