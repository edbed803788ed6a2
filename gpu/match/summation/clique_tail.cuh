/* The last three vertices of a clique, on the tensor cores. For 16 rows of a root's matrix at once,
 * it counts the edges among the members that each row is joined to: the product with the matrix has
 * the common members of a row and every other, and is summed where the row has that other. */
#pragma once

#include "gpu/bit_product.cuh"
#include "gpu/match/summation/cliques.cuh"

enum {
    TAIL_ROWS = 2 * QUADS,
    /* Products whose left rows stay in registers. Longer rows take further passes. */
    HELD_STEPS = 4,
    HELD_WORDS = HELD_STEPS * QUAD_LANES,
};

/* A quad's row, or none if it has no words. */
struct tail_row {
    const uint32_t *words;
    uint32_t word_count;
};

static __forceinline__ __device__ struct tail_row tail_row_of(const uint32_t *matrix, uint32_t row,
                                                              bool exists)
{
    return {matrix + (exists ? row_start(row) : 0), exists ? row / 32 + 1 : 0};
}

/* `members` is NULL for everyone. */
static __forceinline__ __device__ uint32_t joined_members(struct tail_row row,
                                                          const uint32_t *members, uint32_t word)
{
    if (word >= row.word_count)
        return 0;
    return __ldg(row.words + (uint64_t)word * TILE_WORDS) & (members ? members[word] : ~0U);
}

/* Quad q brings rows 4q to 4q + 3 of the band to four products, so the lane's sums are those of
 * eight rows in a run: one byte of `joined`. */
static __forceinline__ __device__ uint32_t sum_where_joined(const struct common_bits (&sums)[4],
                                                            int which, uint32_t joined)
{
    uint32_t byte = joined >> 8 * quad_lane(), found = 0;
#pragma unroll
    for (int bit = 0; bit < 8; bit++)
        add_if_any(&found, sums[bit % 4].of[which][bit / 4], byte, 1U << bit);
    return found;
}

/* Where a matrix has parts, the last two vertices come from the first two: the very last from below
 * `end_word`, and the other from these bands. */
struct tail_bounds {
    uint32_t end_word, first_band, end_band;
};

/* `starts` is read only if there are parts. `words` is the most that any quad's rows have. */
template <bool HAS_PARTS>
static __forceinline__ __device__ struct tail_bounds tail_bounds_of(const uint32_t *starts,
                                                                    uint32_t words)
{
    if (!HAS_PARTS)
        return {words, 0, words};
    return {smaller((starts[1] + 31) / 32, words), starts[1] / 32,
            smaller((starts[2] + 31) / 32, words)};
}

/* Returns this lane's part of the count. The whole warp must call it. */
template <bool HAS_PARTS>
static __forceinline__ __device__ uint64_t count_tails(const uint32_t *matrix,
                                                       const uint32_t *members,
                                                       struct tail_row first,
                                                       struct tail_row second,
                                                       struct tail_bounds bounds)
{
    uint64_t found = 0;
    for (uint32_t held = 0; held < bounds.end_word; held += HELD_WORDS) {
        uint32_t left[HELD_STEPS][2] = {};
#pragma unroll
        for (uint32_t step = 0; step < HELD_STEPS; step++) {
            if (step && held + step * QUAD_LANES >= bounds.end_word)
                break;
            uint32_t word = held + step * QUAD_LANES + quad_lane();
            left[step][0] = joined_members(first, members, word);
            left[step][1] = joined_members(second, members, word);
        }
        uint32_t band = HAS_PARTS ? larger(held, bounds.first_band) : held;
        const uint32_t *tiles =
            matrix + (tiles_before_band(band) + held + quad_lane()) * TILE_WORDS + 4 * quad_index();
        for (; band < bounds.end_band; band++, tiles += band * TILE_WORDS) {
            if (members && !members[band])
                continue;
            uint32_t first_joined = joined_members(first, members, band);
            uint32_t second_joined = joined_members(second, members, band);
            struct common_bits sums[4] = {};
#pragma unroll
            for (uint32_t step = 0; step < HELD_STEPS; step++) {
                uint32_t word = held + step * QUAD_LANES;
                if (step && (word > band || (HAS_PARTS && word >= bounds.end_word)))
                    break;
                uint4 right = word + quad_lane() <= band
                                  ? __ldg((const uint4 *)(tiles + step * QUAD_LANES * TILE_WORDS))
                                  : make_uint4(0, 0, 0, 0);
                add_common_bits(&sums[0], left[step][0], left[step][1], right.x);
                add_common_bits(&sums[1], left[step][0], left[step][1], right.y);
                add_common_bits(&sums[2], left[step][0], left[step][1], right.z);
                add_common_bits(&sums[3], left[step][0], left[step][1], right.w);
            }
            found +=
                sum_where_joined(sums, 0, first_joined) + sum_where_joined(sums, 1, second_joined);
        }
    }
    return found;
}
