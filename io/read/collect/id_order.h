/* Puts a dictionary's ids in the order that vertices are numbered in. */
#pragma once

#include "io/read/collect/dictionary.h"
#include "runtime/control.h"

/* The ids of one kind, spelt as in their records. The arrays are counted memory, or NULL if there
 * are no such ids. */
struct sorted_ids {
    uint32_t count;
    char *bytes;
    uint64_t *starts; /* One for each id and one for the end of the last. */
    uint32_t *serials;
    size_t longest;
};

/* Closes the dictionary. Free both results even after a failure. */
bool ids_in_order(struct dictionary *dictionary, struct budget *budget,
                  const struct control *control, struct sorted_ids sorted[ID_KINDS],
                  struct error *err);

/* Accepts a zeroed value. */
void sorted_ids_free(struct sorted_ids *sorted);
