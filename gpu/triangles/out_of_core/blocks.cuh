/* Blocks of strips.cuh on the card. Several lie end to end in an arena, and the starts of their
 * lists count from the arena's beginning. */
#pragma once

#include "gpu/triangles/out_of_core/strips.cuh"

/* Heads are read a chunk at a time, so they are padded to whole ones. */
enum { CHUNK_BYTES = sizeof(uint4), CHUNK_HEADS = CHUNK_BYTES / sizeof(uint16_t) };

/* Consecutive lists of a strip. */
struct tile {
    const struct strip *strip;
    uint32_t first_list, rows;
    const uint32_t *locals; /* Of the rows; NULL unless it is of a middle block. */
};

struct tile strip_block(const struct strip *strip, uint32_t part);
/* What one strip adds to a middle block. */
struct tile middle_tile(const struct strip *strip, uint32_t row_part, uint32_t column_part);
uint32_t tile_edges(struct tile tile);
/* In an arena. */
uint64_t tile_bytes(struct tile tile);

/* The most tiles that one call of tiles_upload() takes. */
enum { TILES_AT_ONCE = 64 };

/* Copies tiles to `arena` from byte `at` on, where no queued work may use it. A tile's starts come
 * first. For those with locals, index[local] becomes the row's place among the arena's starts.
 * Returns where the tiles end. */
uint64_t tiles_upload(struct gpu_stream *stream, const struct tile *tiles, uint32_t count,
                      char *arena, uint64_t at, uint32_t *index);

static inline struct lists arena_lists(char *arena, uint64_t at)
{
    return {(struct list_start *)(arena + at), (uint16_t *)arena, (uint32_t *)arena};
}
