/* Cuts an image's lists into blocks of whole rows. A row that is too long for one block gets as
 * many as it needs, and shares only the last of them, with the rows that follow it. */
#pragma once

#include "gpu/stream.cuh"

struct row_block {
    uint32_t first_row, rows; /* No rows after the last block. */
    uint64_t first_arc, arcs;
};

/* What a block may cost, which is enough for a row and an arc. */
struct block_limit {
    uint64_t total, per_row, per_arc;
};

/* The last row from `first_row` to `end_row` that is within the limit of the start of a block. */
static inline uint32_t row_within(const struct graph_image *image, uint32_t first_row,
                                  uint64_t first_arc, uint32_t end_row, struct block_limit limit)
{
    uint32_t low = first_row, high = end_row;
    while (low < high) {
        uint32_t row = high - (high - low) / 2;
        uint64_t arcs = image->offsets[row] - first_arc;
        if ((row - first_row) * limit.per_row + arcs * limit.per_arc <= limit.total)
            low = row;
        else
            high = row - 1;
    }
    return low;
}

static inline struct row_block block_from(const struct graph_image *image, uint32_t row,
                                          uint64_t arc, uint32_t end_row, struct block_limit limit)
{
    uint32_t end = row_within(image, row, arc, end_row, limit);
    if (end == row && row < end_row)
        return {row, 1, arc, (limit.total - limit.per_row) / limit.per_arc};
    return {row, end - row, arc, image->offsets[end] - arc};
}

static inline struct row_block block_at_row(const struct graph_image *image, uint32_t row,
                                            uint32_t end_row, struct block_limit limit)
{
    return block_from(image, row, image->offsets[row], end_row, limit);
}

static inline struct row_block block_after(const struct graph_image *image, struct row_block block,
                                           uint32_t end_row, struct block_limit limit)
{
    uint32_t row = block.first_row + block.rows;
    uint64_t arc = block.first_arc + block.arcs;
    return block_from(image, row - (arc < image->offsets[row]), arc, end_row, limit);
}
