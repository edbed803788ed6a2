/* What the sort moves: a 64-bit key and, if it is stable, a tag that tells equal keys apart. The
 * order is by key and then by tie, which is the tag or else the record's present place. So no two
 * records are equal, and any distribution of keys can be split evenly. */
#pragma once

#include "gpu/kernel.cuh"

enum {
    SORT_THREADS = 512,
    RECORDS_PER_THREAD = 8,
    TILE_RECORDS = SORT_THREADS * RECORDS_PER_THREAD,
};

struct records {
    uint64_t *keys;
    uint32_t *tags; /* May be NULL. */
    uint64_t flip;  /* Keys are ordered as they are after these bits are flipped. */
};

struct record {
    uint64_t key; /* Flipped. */
    uint32_t tie;
};

static inline __device__ bool precedes(struct record a, struct record b)
{
    return a.key < b.key || (a.key == b.key && a.tie < b.tie);
}

template <bool TAGGED>
static inline __device__ struct record record_at(const struct records &records, uint32_t i)
{
    return {records.keys[i] ^ records.flip, TAGGED ? records.tags[i] : i};
}

template <bool TAGGED>
static inline __device__ void record_put(const struct records &records, uint32_t i,
                                         struct record record)
{
    records.keys[i] = record.key ^ records.flip;
    if (TAGGED)
        records.tags[i] = record.tie;
}

/* The place in a tile of this thread's i-th record. */
static inline __device__ uint32_t tile_place(uint32_t i)
{
    return i * SORT_THREADS + threadIdx.x;
}

struct range {
    uint32_t first, count;
};
