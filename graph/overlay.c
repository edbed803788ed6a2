#include "graph/overlay.h"

#include "runtime/counted.h"
#include "runtime/steps.h"

#include <string.h>

enum { PART_KEYS = 1 << 14 };

uint64_t overlay_bytes(uint64_t count)
{
    return sizeof(struct overlay) + count * (sizeof(uint64_t) + sizeof(union datum));
}

struct overlay *overlay_new(uint64_t count, struct budget *budget, struct error *err)
{
    struct overlay *overlay = counted_alloc(budget, overlay_bytes(count), err);
    if (overlay) {
        overlay->count = count;
        overlay->keys = (uint64_t *)(overlay + 1);
        overlay->values = (union datum *)(overlay->keys + count);
    }
    return overlay;
}

struct overlay *overlay_retain(struct overlay *map)
{
    if (map)
        refcount_retain(&map->refcount);
    return map;
}

void overlay_free(struct overlay *map)
{
    while (map && refcount_release(&map->refcount)) {
        struct overlay *below = map->below;
        counted_free(map);
        map = below;
    }
}

bool overlay_resize(struct overlay **overlay, uint64_t count, struct error *err)
{
    uint64_t room = (uint64_t)((uint64_t *)(*overlay)->values - (*overlay)->keys);
    struct overlay *moved = counted_extend(NULL, *overlay, overlay_bytes(count), err);
    if (!moved)
        return false;
    moved->keys = (uint64_t *)(moved + 1);
    moved->values =
        memmove(moved->keys + count, moved->keys + room, moved->count * sizeof *moved->values);
    counted_shrink(moved, overlay_bytes(count));
    *overlay = moved;
    return true;
}

uint64_t overlay_lower_bound(const struct overlay *overlay, uint64_t key, uint64_t low)
{
    uint64_t high = low;
    for (uint64_t step = 1; high < overlay->count && overlay->keys[high] < key; step *= 2) {
        low = high + 1;
        high = step < overlay->count - high ? high + step : overlay->count;
    }
    while (low < high) {
        uint64_t middle = low + (high - low) / 2;
        if (overlay->keys[middle] < key)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

struct lookup {
    const struct overlay *map;
    struct overlay *wanted;
};

/* From the lowest layer up, so that higher ones overwrite it. */
static void look_up_in(const struct overlay *map, struct overlay *wanted, uint64_t first,
                       uint64_t end)
{
    if (!map)
        return;
    look_up_in(map->below, wanted, first, end);
    for (uint64_t i = first, at = 0; i < end; i++) {
        at = overlay_lower_bound(map, wanted->keys[i], at);
        if (at < map->count && map->keys[at] == wanted->keys[i])
            wanted->values[i] = map->values[at];
    }
}

static bool look_up_part(void *context, size_t part, struct error *err)
{
    (void)err;
    const struct lookup *lookup = context;
    look_up_in(lookup->map, lookup->wanted, part * PART_KEYS,
               step_end(part, PART_KEYS, lookup->wanted->count));
    return true;
}

bool overlay_look_up(const struct overlay *map, struct overlay *wanted,
                     const struct control *control, struct error *err)
{
    return run_steps(look_up_part, &(struct lookup){map, wanted},
                     divide_up(wanted->count, PART_KEYS), wanted->count, control, err);
}

/* Of a layer and the one below it. They are cut into parts at keys of the longer, and each part
 * is merged twice: to count what it gives, and then to write that. */
struct merge {
    const struct overlay *upper, *longer;
    bool drops_nulls;
    size_t parts;
    uint64_t *starts;    /* [parts + 1], in the output. */
    uint64_t *keys;      /* NULL if they are not wanted. */
    union datum *values; /* NULL while counting. */
};

static uint64_t part_start(const struct merge *merge, const struct overlay *side, size_t part)
{
    if (part == merge->parts)
        return side->count;
    return part ? overlay_lower_bound(side, merge->longer->keys[part * PART_KEYS], 0) : 0;
}

static bool merge_part(void *context, size_t part, struct error *err)
{
    (void)err;
    const struct merge merge = *(const struct merge *)context;
    const struct overlay *upper = merge.upper, *lower = upper->below;
    uint64_t up = part_start(&merge, upper, part), up_end = part_start(&merge, upper, part + 1);
    uint64_t low = part_start(&merge, lower, part), low_end = part_start(&merge, lower, part + 1);
    uint64_t out = merge.values ? merge.starts[part] : 0;
    while (up < up_end || low < low_end) {
        bool from_upper = low == low_end || (up < up_end && upper->keys[up] <= lower->keys[low]);
        uint64_t key = from_upper ? upper->keys[up] : lower->keys[low];
        union datum value = from_upper ? upper->values[up++] : lower->values[low];
        low += low < low_end && lower->keys[low] == key;
        if (is_null(value) && merge.drops_nulls)
            continue;
        if (merge.keys)
            merge.keys[out] = key;
        if (merge.values)
            merge.values[out] = value;
        out++;
    }
    if (!merge.values)
        merge.starts[part + 1] = out;
    return true;
}

static bool merge_parts(struct merge *merge, struct host_work work)
{
    return run_steps(merge_part, merge, merge->parts, merge->longer->count, work.control, work.err);
}

/* The caller frees `starts`, even after a failure. */
static bool merge_begin(struct merge *merge, const struct overlay *upper, bool is_whole,
                        struct host_work work)
{
    const struct overlay *longer = upper->count > upper->below->count ? upper : upper->below;
    *merge = (struct merge){upper, longer, is_whole && !upper->below->below,
                            .parts = divide_up(longer->count, PART_KEYS)};
    merge->starts =
        counted_alloc(work.budget, (merge->parts + 1) * sizeof *merge->starts, work.err);
    if (!merge->starts || !merge_parts(merge, work))
        return false;
    for (size_t part = 0; part < merge->parts; part++)
        merge->starts[part + 1] += merge->starts[part];
    return true;
}

/* Replaces `*map` by the same map with its two highest layers made one. */
static bool merge_highest(struct overlay **map, bool is_whole, struct host_work work)
{
    struct merge merge;
    struct overlay *merged = NULL;
    bool ok = merge_begin(&merge, *map, is_whole, work) &&
              (merged = overlay_new(merge.starts[merge.parts], work.budget, work.err));
    if (ok) {
        merged->below = overlay_retain((*map)->below->below);
        merge.keys = merged->keys;
        merge.values = merged->values;
        ok = merge_parts(&merge, work);
    }
    counted_free(merge.starts);
    overlay_free(ok ? *map : merged);
    if (ok)
        *map = merged;
    return ok;
}

/* The map may keep it for long, so it must not hold room that it does not use. */
static bool trim(struct overlay **overlay, struct budget *budget, struct error *err)
{
    const struct overlay *loose = *overlay;
    if ((const void *)loose->values == loose->keys + loose->count)
        return true;
    struct overlay *tight = overlay_new(loose->count, budget, err);
    if (!tight)
        return false;
    memcpy(tight->keys, loose->keys, loose->count * sizeof *tight->keys);
    memcpy(tight->values, loose->values, loose->count * sizeof *tight->values);
    overlay_free(*overlay);
    *overlay = tight;
    return true;
}

bool overlay_push(struct overlay **map, struct overlay *layer, bool is_whole, struct host_work work)
{
    if (layer->count == 0) {
        overlay_free(layer);
        return true;
    }
    bool ok = trim(&layer, work.budget, work.err);
    layer->below = overlay_retain(*map);
    while (ok && layer->below && is_due_to_merge(layer->count, layer->below->count))
        ok = merge_highest(&layer, is_whole, work);
    overlay_free(ok ? *map : layer);
    if (ok)
        *map = layer;
    return ok;
}

union datum *overlay_values(struct overlay *map, struct host_work work)
{
    struct overlay *pair = overlay_retain(map);
    struct merge merge = {0};
    bool ok = true;
    while (ok && pair->below->below)
        ok = merge_highest(&pair, true, work);
    ok = ok && merge_begin(&merge, pair, true, work) &&
         (merge.values = counted_alloc(
              work.budget, merge.starts[merge.parts] * sizeof *merge.values, work.err)) &&
         merge_parts(&merge, work);
    counted_free(merge.starts);
    overlay_free(pair);
    if (!ok)
        counted_free(merge.values);
    return ok ? merge.values : NULL;
}

static union datum read_lowest_key(struct overlay_reader *reader)
{
    uint64_t lowest = UINT64_MAX, *at = reader->at;
    union datum value = {0};
    for (const struct overlay *overlay = reader->map; overlay; overlay = overlay->below, at++) {
        if (*at < overlay->count && overlay->keys[*at] < lowest) {
            lowest = overlay->keys[*at];
            value = overlay->values[*at];
        }
    }
    at = reader->at;
    for (const struct overlay *overlay = reader->map; overlay; overlay = overlay->below, at++)
        *at += *at < overlay->count && overlay->keys[*at] == lowest;
    return value;
}

void overlay_read(struct overlay_reader *reader, union datum *values, uint64_t count)
{
    for (uint64_t i = 0; i < count; i += !is_null(values[i]))
        values[i] = read_lowest_key(reader);
}
