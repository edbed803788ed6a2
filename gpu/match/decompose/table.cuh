/* A team's table: a number for some of the vertices in a range. */
#pragma once

#include "gpu/match/decompose/values.cuh"

/* BITS and DIRECT have a slot for each vertex of the range, and then one that stays 0. The others
 * have their values, and after those their vertices plus 1. LISTED cannot be looked up. */
enum table_layout { BITS, DIRECT, HASHED, LISTED };

struct team_table {
    uint64_t address; /* An offset in the team's shared memory, if it is near. */
    uint32_t low, slots;
    uint32_t most; /* It has no more entries. */
    uint8_t layout, width;
    bool is_near;
};

enum { TABLE_ALIGNMENT = sizeof(uint4) };

static inline __host__ __device__ uint64_t table_bytes(uint32_t layout, uint32_t width,
                                                       uint64_t slots)
{
    uint64_t value_bytes = width * sizeof(uint32_t);
    uint64_t bytes = layout == BITS     ? slots / 8 + 1
                     : layout == DIRECT ? (slots + 1) * value_bytes
                                        : slots * (value_bytes + sizeof(uint32_t));
    return (bytes + TABLE_ALIGNMENT - 1) / TABLE_ALIGNMENT * TABLE_ALIGNMENT;
}

static inline __host__ __device__ uint32_t whole_range_layout(uint32_t width)
{
    return width == ONLY_ONES ? BITS : DIRECT;
}

/* Under two thirds full, with a slot to spare. */
static inline __host__ __device__ uint64_t fewest_hashed_slots(uint64_t entries)
{
    return entries + entries / 2 + 1;
}

static __forceinline__ __device__ char *table_memory(const struct team_table &table)
{
    return table.is_near ? dynamic_shared<char>() + table.address : (char *)table.address;
}

static __forceinline__ __device__ uint32_t *table_keys(const struct team_table &table)
{
    return (uint32_t *)table_memory(table) + (uint64_t)table.slots * table.width;
}

/* Not for BITS. */
static __forceinline__ __device__ uint64_t slot_value(const struct team_table &table, uint32_t slot)
{
    return table.width == WIDE     ? ((const uint64_t *)table_memory(table))[slot]
           : table.width == NARROW ? ((const uint32_t *)table_memory(table))[slot]
                                   : 1;
}

static __forceinline__ __device__ uint32_t slot_vertex(const struct team_table &table, uint32_t slot)
{
    return table.layout == DIRECT ? table.low + slot : table_keys(table)[slot] - 1;
}

static __forceinline__ __device__ uint32_t bit_at(const uint32_t *words, uint32_t slot)
{
    return words[slot / 32] >> slot % 32 & 1;
}

/* 0 for NOT_FOUND, too. */
static __forceinline__ __device__ uint64_t table_find(const struct team_table &table, uint32_t vertex)
{
    if (table.layout != HASHED) {
        uint32_t slot = smaller(vertex - table.low, table.slots);
        return table.layout == BITS ? bit_at((const uint32_t *)table_memory(table), slot)
                                    : slot_value(table, slot);
    }
    const uint32_t *keys = table_keys(table);
    for (uint32_t slot = hash_slot(vertex, table.slots);;
         slot = slot + 1 < table.slots ? slot + 1 : 0) {
        uint32_t held = keys[slot];
        if (held == 0 || held == vertex + 1)
            return held ? slot_value(table, slot) : 0;
    }
}

/* Not for LISTED. The vertex must be in the range. */
static __forceinline__ __device__ void table_add(const struct team_table &table, uint32_t vertex,
                                                 uint64_t value)
{
    uint32_t slot = vertex - table.low, *words = (uint32_t *)table_memory(table);
    if (table.layout == BITS) {
        atomicOr(&words[slot / 32], 1U << slot % 32);
        return;
    }
    if (table.layout == HASHED)
        for (slot = hash_slot(vertex, table.slots);; slot = slot + 1 < table.slots ? slot + 1 : 0) {
            uint32_t held = atomicCAS(&table_keys(table)[slot], 0U, vertex + 1);
            if (held == 0 || held == vertex + 1)
                break;
        }
    if (table.width == NARROW) {
        atomicAdd(&words[slot], (uint32_t)value);
    } else if (table.width == WIDE && !table.is_near) {
        atomic_add((uint64_t *)words + slot, value);
    } else if (table.width == WIDE) { /* Shared memory has no such instruction of 64 bits. */
        uint32_t low = (uint32_t)value;
        uint32_t high = (uint32_t)(value >> 32) + (atomicAdd(&words[2 * slot], low) + low < low);
        if (high)
            atomicAdd(&words[2 * slot + 1], high);
    }
}
