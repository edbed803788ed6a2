/* Makes ids from other ids, by choosing, adding and merging runs. Those do not change, so other
 * threads may be using them. */
#pragma once

#include "graph/ids.h"
#include "graph/ids_table.h"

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
struct ids *ids_choose(const struct id_choice *choice, struct host_work work);

/* Fails as ERR_TOO_LARGE if a graph cannot have so many more. */
bool ids_have_room(const struct ids *ids, uint32_t newcomers, struct error *err);

/* Frees `*ids`, which may be NULL for none, and replaces it by the same ids and after them the
 * newcomers: at least one, and all new. On failure it is left. Averaged over a chain of calls, the
 * cost is that of the newcomers. */
bool ids_extend(struct ids **ids, const struct id_choice *newcomers, struct host_work work);

static inline uint64_t id_run_name_bytes(const struct id_run *run)
{
    return run->name_count ? run->name_starts[run->name_count] : 0;
}

/* What all the runs come to. */
struct id_totals {
    uint64_t integers, names, name_bytes;
    int64_t lowest;      /* Of the integers, or 0. */
    bool lists_integers; /* They have a gap, or some run lists its own. */
};

/* In time for the runs, not for the ids. */
struct id_totals ids_totals(const struct ids *ids);

/* The vertices of the runs from `oldest` on, in that order, with room for as many again after them.
 * Counted memory, or NULL on failure. */
uint32_t *ids_merged_order(const struct ids *ids, const struct id_run *oldest,
                           struct host_work work);

/* Takes what ids_merged_order() gave for `count` vertices from `first` on, and makes places of it
 * that count from `first`. If they say nothing, they are NULL and `order` is freed. */
struct id_places id_places_from_order(uint32_t *order, uint32_t first, uint32_t count);
