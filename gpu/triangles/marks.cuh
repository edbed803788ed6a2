/* One middle vertex's list in shared memory: its head as a bitmap, its tail as a hash table. */
#pragma once

#include "gpu/triangles/plan.cuh"

enum { MARK_WORDS = 65536 / 32, TABLE_SLOTS = 1024 };

struct alignas(16) marks {
    uint32_t bits[MARK_WORDS];
    uint32_t table[TABLE_SLOTS]; /* Open addressing. No tail holds vertex 0, so 0 is empty. */
};

/* What a block knows of the tail. One too long for the table is searched where it lies. */
struct tail {
    struct span list;
    bool in_table;
};

static inline __device__ void clear_words(uint32_t *words, uint32_t count)
{
    for (uint32_t i = threadIdx.x; i < count / 4; i += blockDim.x)
        ((uint4 *)words)[i] = make_uint4(0, 0, 0, 0);
}

/* Returns the slot. */
static inline __device__ uint32_t table_insert(uint32_t *table, uint32_t vertex)
{
    uint32_t slot = hash_slot(vertex, TABLE_SLOTS);
    while (atomicCAS(&table[slot], 0U, vertex))
        slot = (slot + 1) % TABLE_SLOTS;
    return slot;
}

/* The whole block calls this, after a barrier since the marks were last read. */
static inline __device__ struct tail marks_set(struct marks *marks, const struct dag &dag,
                                               const struct bitmap_plan &plan,
                                               const struct bitmap_task &task)
{
    const uint32_t *list = dag.targets + task.list_start;
    struct tail tail = {{list + task.head_length, task.list_length - task.head_length}, false};
    tail.in_table = tail.list.length && tail.list.length <= plan.table_limit;
    clear_words(marks->bits, MARK_WORDS);
    if (tail.in_table)
        clear_words(marks->table, TABLE_SLOTS);
    __syncthreads();

    uint32_t marked = tail.in_table ? task.list_length : task.head_length;
    for (uint32_t i = threadIdx.x; i < marked; i += blockDim.x) {
        uint32_t vertex = list[i];
        if (i < task.head_length)
            atomicOr(&marks->bits[mark_of(vertex) / 32], 1U << mark_of(vertex) % 32);
        else
            table_insert(marks->table, vertex);
    }
    __syncthreads();
    return tail;
}

static inline __device__ uint32_t head_has(const struct marks *marks, uint32_t mark)
{
    return marks->bits[mark / 32] >> mark % 32 & 1;
}

/* Shifts the two marks' bits into the top of `hits`. A funnel shift takes its distance modulo 32
 * and one bit from its upper word, which spares every mask. */
static inline __device__ uint32_t shift_in_pair(const struct marks *marks, uint32_t pair,
                                                uint32_t hits)
{
    uint32_t low = marks->bits[pair >> 5 & (MARK_WORDS - 1)], high = marks->bits[pair >> 21];
    hits = __funnelshift_r(hits, __funnelshift_r(low, 0, pair), 1);
    return __funnelshift_r(hits, __funnelshift_r(high, 0, pair >> 16), 1);
}

/* A bit for each of the eight, in the top byte. */
static inline __device__ uint32_t head_hits(const struct marks *marks, uint4 chunk)
{
    uint32_t hits = shift_in_pair(marks, chunk.x, 0);
    hits = shift_in_pair(marks, chunk.y, hits);
    hits = shift_in_pair(marks, chunk.z, hits);
    return shift_in_pair(marks, chunk.w, hits);
}

static inline __device__ uint32_t tail_has(const struct marks *marks, const struct tail &tail,
                                           uint32_t vertex)
{
    if (!tail.in_table)
        return span_find(tail.list, vertex) != NOT_FOUND;
    for (uint32_t slot = hash_slot(vertex, TABLE_SLOTS);; slot = (slot + 1) % TABLE_SLOTS) {
        uint32_t held = marks->table[slot];
        if (held == 0 || held == vertex)
            return held != 0;
    }
}
