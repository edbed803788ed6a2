/* The synthetic graphs of graph/generator.h, drawn on the card a part at a time. */
#pragma once

#include "gpu/memory/arrays.cuh"

/* Puts a kron's edges [first, end) at the start of `edges`. */
void kron_draw(struct gpu_stream *stream, int scale, uint64_t first, uint64_t end,
               struct edge *edges);

/* The points in some rows of an rgg's grid and in the row on either side, sorted by cell. Rows and
 * cells are counted from the first of those. */
struct rgg_band {
    struct rgg_grid grid;
    int bits;
    uint32_t rows;
    const uint64_t *points;  /* Keys of (cell, vertex). */
    const uint64_t *offsets; /* [rows * side + 1] */
    uint64_t first, end;     /* The points in the rows that were asked for. */
};

/* For rows [first_row, end_row), of which there is at least one. Adds to `scratch`. */
struct rgg_band rgg_band_sort(struct gpu_stream *stream, const struct generator *generator,
                              uint32_t first_row, uint32_t end_row, struct arrays *scratch);
uint64_t rgg_band_bytes(const struct generator *generator, uint32_t rows);

/* Adds to `*count` the edges from points [first, end) to lower vertices, and appends as many of
 * them as leave `edges` within `capacity`. */
void rgg_draw(struct gpu_stream *stream, const struct rgg_band &band, uint64_t first, uint64_t end,
              uint64_t capacity, struct edge *edges, uint64_t *count);

/* Fails the stream if a random count has exceeded its bound, which allowed for many standard
 * deviations. */
void rgg_fail(struct gpu_stream *stream);
