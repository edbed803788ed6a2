/* The host's side of a heap, which grows from the pool and shrinks back to it an arena at a time.
 * One thread at a time, and no kernel on another stream may be allocating or freeing meanwhile.
 * Blocks never move, so any kernel may go on reading them. */
#pragma once

#include "gpu/heap/alloc.cuh"
#include "gpu/memory/arrays.cuh"

static const uint64_t MAX_ARENA_BYTES = (uint64_t)MAX_ARENA_GRANULES * GRANULE_BYTES;

/* A zeroed value is empty. */
struct heap {
    struct heap_view view;
    struct arrays arenas[MAX_ARENAS], counters;
    struct heap_figures figures; /* The use as of the last heap_settle(). */
};

/* What heap_grow() takes from the pool. */
uint64_t heap_growth_bytes(uint64_t bytes);
/* Adds an arena with room for `bytes`, at most MAX_ARENA_BYTES, and sends the next requests there.
 * Requires fewer than MAX_ARENAS. */
void heap_grow(struct gpu_stream *stream, struct heap *heap, uint64_t bytes);

/* Measures the use, gives empty arenas back to the pool, and waits. */
void heap_settle(struct gpu_stream *stream, struct heap *heap);

/* Frees every block at once. From any thread, when no kernel can be using them. */
void heap_close(struct gpu_engine *engine, struct heap *heap);
