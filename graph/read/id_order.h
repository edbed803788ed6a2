/* Puts a dictionary's ids in the order that vertices are numbered in. */
#pragma once

#include "graph/control.h"
#include "graph/read/dictionary.h"

/* All dictionary_size() entries: integers by value, then names by their bytes. The `integer` of a
 * name means nothing. Counted memory, or NULL on failure. */
struct dictionary_entry *ids_in_order(struct dictionary *dictionary, struct budget *budget,
                                      const struct control *control, struct error *err);
