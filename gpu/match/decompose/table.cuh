/* A team's table: a number for some of the vertices in a range. */
#pragma once

#include "gpu/match/decompose/values.cuh"

extern "C" {
#include "query/decompose/layout.h"
}

struct team_table {
    char *memory; /* For one that is near, valid only in the launch that placed or restored it. */
    struct bounds range;
    uint32_t slots;
    uint32_t most; /* It has no more entries. */
    uint32_t near; /* Its offset in shared memory, or 0. */
    uint8_t layout, width;
};

static __forceinline__ __device__ uint32_t *table_keys(const struct team_table &table)
{
    return (uint32_t *)table.memory + (uint64_t)table.slots * table.width;
}

/* Not for BITS. */
static __forceinline__ __device__ uint64_t slot_value(const struct team_table &table, uint32_t slot)
{
    return table.width == WIDE     ? ((const uint64_t *)table.memory)[slot]
           : table.width == NARROW ? ((const uint32_t *)table.memory)[slot]
                                   : 1;
}

static __forceinline__ __device__ uint32_t slot_vertex(const struct team_table &table,
                                                       uint32_t slot)
{
    return table.layout == DIRECT ? table.range.low + slot : table_keys(table)[slot] - 1;
}

static __forceinline__ __device__ uint32_t bit_at(const uint32_t *words, uint32_t slot)
{
    return words[slot / 32] >> slot % 32 & 1;
}

static __forceinline__ __device__ bool is_within(uint32_t vertex, struct bounds bounds)
{
    return vertex - bounds.low < bounds.high - bounds.low;
}

/* The vertex must be in the range. */
static __forceinline__ __device__ uint64_t table_find(const struct team_table &table,
                                                      uint32_t vertex)
{
    uint32_t slot = vertex - table.range.low;
    if (table.layout == BITS)
        return bit_at((const uint32_t *)table.memory, slot);
    if (table.layout == HASHED) {
        const uint32_t *keys = table_keys(table);
        uint32_t held;
#pragma unroll 1
        for (slot = hash_slot(vertex, table.slots); (held = keys[slot]) && held != vertex + 1;)
            slot = slot + 1 < table.slots ? slot + 1 : 0;
        if (!held)
            return 0;
    }
    return slot_value(table, slot);
}

/* Likewise, and not for LISTED. If it is NARROW and `fetches`, returns the entry as it was. */
static __forceinline__ __device__ uint32_t table_add(const struct team_table &table,
                                                     uint32_t vertex, uint64_t value, bool fetches)
{
    uint32_t slot = vertex - table.range.low, *words = (uint32_t *)table.memory;
    if (table.layout == BITS) {
        atomicOr(&words[slot / 32], 1U << slot % 32);
        return 0;
    }
    if (table.layout == HASHED) {
        uint32_t *keys = table_keys(table), held;
#pragma unroll 1
        for (slot = hash_slot(vertex, table.slots);
             (held = atomicCAS(&keys[slot], 0U, vertex + 1)) && held != vertex + 1;)
            slot = slot + 1 < table.slots ? slot + 1 : 0;
    }
    if (table.width == NARROW && (table.near || fetches))
        return atomicAdd(&words[slot], (uint32_t)value);
    if (table.width == NARROW) {
        post_add(&words[slot], (uint32_t)value);
    } else if (table.width == WIDE && !table.near) {
        post_add((uint64_t *)words + slot, value);
    } else if (table.width == WIDE) { /* Shared memory has no such instruction of 64 bits. */
        uint32_t low = (uint32_t)value, *halves = words + 2 * (uint64_t)slot;
        uint32_t high = (uint32_t)(value >> 32) + (atomicAdd(halves, low) + low < low);
        if (high)
            atomicAdd(halves + 1, high);
    }
    return 0;
}
