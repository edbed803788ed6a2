/* Brings some rows of in-arcs to the card in blocks, round after round. The first blocks stay
 * there, as many as fit. The others take turns in two slots, so one is copied while the one
 * before it is read. */
#pragma once

#include "gpu/memory/arrays.cuh"
#include "gpu/out_of_core/rows.cuh"
#include "gpu/pagerank/out_of_core/indexes.cuh"

/* On the card. The offsets are the host's, so the first and last may lie outside the arcs. */
struct pull_block {
    struct row_block extent;
    const uint64_t *offsets;     /* [rows + 1] */
    const double *probabilities; /* [arcs], or NULL without weights. */
    const uint32_t *sources;     /* [arcs] */
};

struct feed {
    struct out_of_core_pull from;
    uint32_t first_row, end_row;
    struct block_limit limit;

    char *memory; /* The blocks that stay, and then the slots if any are needed. */
    uint64_t kept_bytes, slot_bytes;
    int free_slot;
    bool has_gone_round;

    struct pull_block block; /* Ready for kernels. It is empty only if there are no rows. */
    uint64_t position;       /* The bytes of the blocks before it. */
};

/* The cost of a block's rows and arcs in bytes, with `total` left 0. */
struct block_limit feed_costs(bool is_weighted);

/* No block is larger. It does not fall as `room` grows, or with weights. */
uint64_t feed_slot_bytes(const struct tuning *tuning, const struct graph_image *image,
                         bool is_weighted, uint64_t room);
/* What feed_open() takes for any of the image's rows. More than `room` if that is too little. */
uint64_t feed_bytes(const struct tuning *tuning, const struct graph_image *image, bool is_weighted,
                    uint64_t room);
/* For rows [first_row, end_row). Adds to `arrays`, and makes the first block ready. */
struct feed feed_open(struct gpu_stream *stream, struct out_of_core_pull from, uint32_t first_row,
                      uint32_t end_row, uint64_t room, struct arrays *arrays);
/* Call it after launching the ready block's kernels. It makes the next one ready while they run,
 * and waits for them. True if that is the first again. */
bool feed_advance(struct gpu_stream *stream, struct feed *feed);
