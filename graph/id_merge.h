/* Puts the vertices of several runs into the order of their ids. */
#pragma once

#include "graph/ids.h"
#include "graph/ids_table.h"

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
                           struct budget *budget, const struct control *control, struct error *err);

/* Takes what ids_merged_order() gave for `count` vertices from `first` on, and makes places of it
 * that count from `first`. If they say nothing, they are NULL and `order` is freed. */
struct id_places id_places_from_order(uint32_t *order, uint32_t first, uint32_t count);
