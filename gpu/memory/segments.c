#include "gpu/memory/segments.h"

#include "gpu/memory/mapping.h"
#include "runtime/arithmetic.h"

#include <stdlib.h>

enum {
    /* Mapping costs much the same for any size, so segments are large; but a partly used one is
     * waste, so a small budget gets small ones. */
    MAX_SEGMENT_SHIFT = 27,
    MIN_SEGMENTS = 256,
    /* Addresses are free, and spare ones mean that holes never make a large block fail. */
    ADDRESSES_PER_BYTE = 8,
    /* Seen idle by two calls of segments_age(), and so for the whole period between them. */
    STALE_AGE = 2,
};

struct segment {
    uint32_t held_bytes;
    bool mapped;
    uint8_t age;
};

static uint64_t segment_bytes(const struct segments *segments)
{
    return UINT64_C(1) << segments->shift;
}

static uint64_t segment_address(const struct segments *segments, uint64_t index)
{
    return segments->address + (index << segments->shift);
}

bool segments_open(struct segments *segments, uint64_t budget, struct error *err)
{
    *segments = (struct segments){.shift = __builtin_ctz(MAPPING_GRANULE)};
    while (segments->shift < MAX_SEGMENT_SHIFT && budget >> (segments->shift + 1) >= MIN_SEGMENTS)
        segments->shift++;
    uint64_t count = (budget + segment_bytes(segments) - 1) >> segments->shift;
    segments->mapped_limit = count << segments->shift;
    segments->bytes = segments->mapped_limit * ADDRESSES_PER_BYTE;
    segments->table = calloc(count * ADDRESSES_PER_BYTE, sizeof *segments->table);
    if (!segments->table)
        return error_no_host_memory(err);
    if (!mapping_reserve(segments->bytes, &segments->address, err)) {
        free(segments->table);
        return false;
    }
    return true;
}

static void unmap(struct segments *segments, uint64_t index)
{
    mapping_unmap(segment_address(segments, index), segment_bytes(segments));
    segments->table[index] = (struct segment){0};
    segments->mapped_bytes -= segment_bytes(segments);
}

void segments_close(struct segments *segments)
{
    for (uint64_t i = 0; i < segments->touched; i++)
        if (segments->table[i].mapped)
            unmap(segments, i);
    mapping_release(segments->address, segments->bytes);
    free(segments->table);
}

static bool unmap_idle(struct segments *segments, int min_age)
{
    for (uint64_t i = segments->touched; i-- > 0;) {
        const struct segment *segment = &segments->table[i];
        if (segment->mapped && !segment->held_bytes && segment->age >= min_age) {
            unmap(segments, i);
            return true;
        }
    }
    return false;
}

static bool map(struct segments *segments, uint64_t index, struct error *err)
{
    if (segments->mapped_bytes == segments->mapped_limit && !unmap_idle(segments, 0))
        return error_set(err, ERR_OUT_OF_MEMORY,
                         "what is left of the memory budget is in pieces too small to use; drop a "
                         "graph or raise --memory");
    while (!mapping_map(segment_address(segments, index), segment_bytes(segments), err))
        if (err->kind != ERR_OUT_OF_MEMORY || !unmap_idle(segments, 0))
            return false;
    segments->table[index].mapped = true;
    segments->mapped_bytes += segment_bytes(segments);
    return true;
}

static void count_held(struct segments *segments, uint64_t address, uint64_t bytes, bool held)
{
    for (uint64_t end = address + bytes; address < end;) {
        uint64_t index = (address - segments->address) >> segments->shift;
        uint64_t boundary = segment_address(segments, index + 1);
        uint32_t part = (uint32_t)(smaller(end, boundary) - address);
        struct segment *segment = &segments->table[index];
        segments->busy_bytes -= segment->held_bytes ? segment_bytes(segments) : 0;
        segment->held_bytes += held ? part : -part;
        segments->busy_bytes += segment->held_bytes ? segment_bytes(segments) : 0;
        segment->age = 0;
        address += part;
    }
}

bool segments_hold(struct segments *segments, uint64_t address, uint64_t bytes, struct error *err)
{
    /* Held first, so that making room for one segment of the range never unmaps another. */
    count_held(segments, address, bytes, true);
    uint64_t first = (address - segments->address) >> segments->shift;
    uint64_t last = (address + bytes - 1 - segments->address) >> segments->shift;
    if (segments->touched <= last)
        segments->touched = last + 1;
    for (uint64_t i = first; i <= last; i++) {
        if (!segments->table[i].mapped && !map(segments, i, err)) {
            count_held(segments, address, bytes, false);
            return false;
        }
    }
    return true;
}

void segments_release(struct segments *segments, uint64_t address, uint64_t bytes)
{
    count_held(segments, address, bytes, false);
}

void segments_age(struct segments *segments)
{
    for (uint64_t i = 0; i < segments->touched; i++)
        if (!segments->table[i].held_bytes && segments->table[i].age < STALE_AGE)
            segments->table[i].age++;
}

bool segments_unmap_one(struct segments *segments)
{
    return unmap_idle(segments, STALE_AGE);
}
