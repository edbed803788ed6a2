/* Makes ids from other ids. Those do not change, so other threads may be using them. */
#pragma once

#include "graph/ids.h"

typedef struct id id_getter(const void *from, uint32_t number);
/* ids_get() as one. */
id_getter id_of_vertex;

/* The ids that have the numbers `chosen` in `from`, which come in the order of those ids. */
struct id_choice {
    id_getter *get;
    const void *from;
    const uint32_t *chosen; /* NULL for the first `count`. */
    uint32_t count;
};

/* Those ids alone, in order. NULL on failure. */
struct ids *ids_choose(const struct id_choice *choice, struct budget *budget,
                       const struct control *control, struct error *err);

/* Fails as ERR_TOO_LARGE if a graph cannot have so many more. */
bool ids_have_room(const struct ids *ids, uint32_t newcomers, struct error *err);

/* Frees `*ids`, which may be NULL for none, and replaces it by the same ids and after them the
 * newcomers: at least one, and all new. On failure it is left. Averaged over a chain of calls, the
 * cost is that of the newcomers. */
bool ids_extend(struct ids **ids, const struct id_choice *newcomers, struct budget *budget,
                const struct control *control, struct error *err);
