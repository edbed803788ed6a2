/* A map from 64-bit keys to values that changes by making new versions of itself, as a
 * log-structured merge tree does. It is a stack of layers, each a sorted array, where the highest
 * that has a key gives its value. A null is a tombstone. NULL is the empty map. A layer is
 * immutable once it is filled, so any thread may read, retain or free it. */
#pragma once

#include "graph/datum.h"
#include "graph/work.h"
#include "runtime/refcount.h"

struct overlay {
    struct refcount refcount;
    struct overlay *below; /* Held. */
    uint64_t count;
    uint64_t *keys; /* Rising. */
    union datum *values;
};

uint64_t overlay_bytes(uint64_t count);
/* With nothing below it, and `count` keys and values for the caller to fill in. NULL on failure. */
struct overlay *overlay_new(uint64_t count, struct budget *budget, struct error *err);

/* Returns `map`. Both accept NULL. */
struct overlay *overlay_retain(struct overlay *map);
void overlay_free(struct overlay *map);

/* For a new layer that nothing shares: room for exactly `count`, which is at least its own count.
 * That stays as it is, and the layer may move. */
bool overlay_resize(struct overlay **overlay, uint64_t count, struct error *err);

/* How many keys are below `key`, given that at least `low` are. Quick if not many more are. */
uint64_t overlay_lower_bound(const struct overlay *overlay, uint64_t key, uint64_t low);

/* Overwrites the value of each key of `wanted` that `map` has. The keys rise, and may repeat. */
bool overlay_look_up(const struct overlay *map, struct overlay *wanted,
                     const struct control *control, struct error *err);

/* Frees `*map` and replaces it by the same map under the new `layer`, whose `count` may have been
 * lowered. Takes `layer` even on failure, and then leaves `*map`. With `is_whole` nothing lies
 * under the map, so its lowest layer needs no tombstones. Averaged over a chain of calls, the cost
 * is that of the changes. */
bool overlay_push(struct overlay **map, struct overlay *layer, bool is_whole,
                  struct host_work work);

/* The values of all keys, in their order. `map` is whole and has several layers. Counted memory, or
 * NULL on failure. */
union datum *overlay_values(struct overlay *map, struct host_work work);

/* Gives the same values a few at a time, and takes no memory. Starts as `{.map = map}`. */
struct overlay_reader {
    const struct overlay *map;
    uint64_t at[40]; /* From the highest layer down. Each is under a quarter of the next. */
};

/* At least `count` must be left. */
void overlay_read(struct overlay_reader *reader, union datum *values, uint64_t count);

/* Changes pile up on a large array as smaller ones. Each is merged into the one below it once it is
 * a quarter of that one's size. So the pile is logarithmic in height, an item is copied a few times
 * at each height, and all above the lowest comes to less than a third of it. */
static inline bool is_due_to_merge(uint64_t upper, uint64_t lower)
{
    return upper * 4 >= lower;
}
