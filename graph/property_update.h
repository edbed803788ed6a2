/* Makes the next version of a property. Averaged over a chain of versions, the cost is that of the
 * changes. */
#pragma once

#include "graph/keyed_values.h"
#include "graph/property.h"
#include "graph/work.h"

/* A copy of `last` that shares its memory, for the functions below to change. A vertex property
 * grows to `vertices` with nulls. NULL on failure. */
struct property *property_next(struct property *last, uint32_t vertices, struct host_work work);

/* The serial in `next` of each of `given`'s texts, which are added where it lacks them. Counted
 * memory, or NULL on failure. */
uint32_t *property_add_texts(struct property *next, const struct labels *given,
                             struct host_work work);

/* The value of a key that has `present` and meets a row with `given`. Neither is null. */
typedef union datum datum_combiner(union datum present, union datum given);
datum_combiner datum_replace, datum_keep, datum_add_reals;

/* Applies `rows` in their order; a null row erases its key's value. Afterwards `rows` are the net
 * changes: the new value of each key that differs, under a key that change_key() takes apart. If
 * there are any, `*property` is freed and replaced by a reference to the result. That is NULL for a
 * coded property that has only nulls. The caller still frees `next`. */
bool property_update(struct property **property, struct property *next, struct keyed_values *rows,
                     datum_combiner *combine, struct host_work work);

/* The vertex or the edge_key(). */
static inline uint64_t change_key(struct keyed_value change)
{
    return change.key >> 1;
}

static inline bool change_had_value(struct keyed_value change)
{
    return change.key & 1;
}
