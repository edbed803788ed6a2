/* A map from 64-bit keys to values that changes by making new versions of itself. It is a pile of
 * sorted arrays, where the highest that has a key gives its value. NULL is the empty map. An
 * overlay is immutable once it is filled, so any thread may read, share or free it. */
#pragma once

#include "runtime/budget.h"
#include "runtime/control.h"
#include "runtime/refcount.h"

union overlay_value {
    uint64_t integer;
    double real;
};

/* The `integer` of a key that the map lacks; as a real it is not a number. In an overlay it hides
 * the key of those below, so the lowest has none. */
#define OVERLAY_ABSENT UINT64_MAX

struct overlay {
    struct refcount refcount;
    struct overlay *below; /* Held. */
    uint64_t count;
    uint64_t *keys; /* Rising. */
    union overlay_value *values;
};

uint64_t overlay_bytes(uint64_t count);
/* With nothing below it, and `count` keys and values for the caller to fill in. NULL on failure. */
struct overlay *overlay_new(uint64_t count, struct budget *budget, struct error *err);

/* Returns `map`. Both accept NULL. */
struct overlay *overlay_retain(struct overlay *map);
void overlay_free(struct overlay *map);

/* For a new overlay that nothing shares: room for exactly `count`, which is at least its own count.
 * That stays as it is, and the overlay may move. */
bool overlay_resize(struct overlay **overlay, uint64_t count, struct error *err);

/* How many keys are below `key`, given that at least `low` are. Quick if not many more are. */
uint64_t overlay_rank(const struct overlay *overlay, uint64_t key, uint64_t low);

/* Fills in the value that `map` has for each key of `wanted`, where keys may repeat. */
bool overlay_look_up(const struct overlay *map, struct overlay *wanted,
                     const struct control *control, struct error *err);

/* Makes `*changes`, which is new and marks as absent only keys that `map` has, into the map that
 * results from them. Its `count` may have been lowered. Averaged over a chain of calls, the cost is
 * that of the changes. The caller frees `*changes`, even after a failure. */
bool overlay_apply(struct overlay **changes, struct overlay *map, struct budget *budget,
                   const struct control *control, struct error *err);

/* The values of all keys, in their order. `map` has more than one overlay. Counted memory, or NULL
 * on failure. */
union overlay_value *overlay_values(struct overlay *map, struct budget *budget,
                                    const struct control *control, struct error *err);

/* Gives the same values a few at a time, and takes no memory. Starts as `{.map = map}`. */
struct overlay_reader {
    const struct overlay *map;
    uint64_t at[40]; /* From the highest overlay down. Each is under a quarter of the next. */
};

/* At least `count` must be left. */
void overlay_read(struct overlay_reader *reader, union overlay_value *values, uint64_t count);
