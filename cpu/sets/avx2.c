#include "cpu/sets/levels.h"

#ifdef __x86_64__
#include "cpu/runtime/arithmetic.h"

#include <immintrin.h>

#define AVX2 __attribute__((target("avx2,popcnt")))
#define AVX2_INLINE AVX2 __attribute__((always_inline)) static inline

enum { LANES = 8 };

/* All ones in the lanes that hold an id, when the vector starts at index `first`. */
AVX2_INLINE __m256i live_lanes(struct span span, uint32_t first)
{
    return _mm256_cmpgt_epi32(_mm256_set1_epi32((int)(span.length - first)),
                              _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
}

/* Lanes past the end get `filler`. */
AVX2_INLINE __m256i load_ids(struct span span, uint32_t first, int filler)
{
    __m256i live = live_lanes(span, first);
    return _mm256_or_si256(_mm256_maskload_epi32((const int *)span.ids + first, live),
                           _mm256_andnot_si256(live, _mm256_set1_epi32(filler)));
}

AVX2_INLINE uint32_t top_bits(__m256i lanes)
{
    return _mm256_movemask_ps(_mm256_castsi256_ps(lanes));
}

/* Compares each lane of `x` with the four lanes in the same half of `y`. */
AVX2_INLINE __m256i equal_within_halves(__m256i x, __m256i y)
{
    __m256i by_0 = _mm256_cmpeq_epi32(x, y);
    __m256i by_1 = _mm256_cmpeq_epi32(x, _mm256_shuffle_epi32(y, _MM_SHUFFLE(0, 3, 2, 1)));
    __m256i by_2 = _mm256_cmpeq_epi32(x, _mm256_shuffle_epi32(y, _MM_SHUFFLE(1, 0, 3, 2)));
    __m256i by_3 = _mm256_cmpeq_epi32(x, _mm256_shuffle_epi32(y, _MM_SHUFFLE(2, 1, 0, 3)));
    return _mm256_or_si256(_mm256_or_si256(by_0, by_1), _mm256_or_si256(by_2, by_3));
}

/* A bit for each lane of `x` that is anywhere in `y`. */
AVX2_INLINE uint32_t lanes_found_in(__m256i x, __m256i y)
{
    __m256i halves_swapped = _mm256_permute2x128_si256(y, y, 1);
    return top_bits(
        _mm256_or_si256(equal_within_halves(x, y), equal_within_halves(x, halves_swapped)));
}

/* The pointers move a vector at a time: all pairs are compared, and the vector that ends lower is
 * done with. No vertex has its top bit set, so the two fillers match nothing. */
AVX2_INLINE uint32_t merge(struct span a, struct span b, const struct matches *matches)
{
    uint32_t found = 0;
    for (uint32_t i = 0, j = 0; i < a.length && j < b.length;) {
        __m256i x = load_ids(a, i, -1), y = load_ids(b, j, -2);
        uint32_t hits = lanes_found_in(x, y);
        if (!matches)
            found += __builtin_popcount(hits);
        for (; matches && hits; hits &= hits - 1, found++) {
            uint32_t index = i + __builtin_ctz(hits);
            __m256i equal = _mm256_cmpeq_epi32(_mm256_set1_epi32((int)a.ids[index]), y);
            matches->in_a[found] = index;
            matches->in_b[found] = j + __builtin_ctz(top_bits(equal));
        }
        uint32_t x_last = a.ids[smaller(i + LANES, a.length) - 1];
        uint32_t y_last = b.ids[smaller(j + LANES, b.length) - 1];
        i += (x_last <= y_last) * LANES;
        j += (y_last <= x_last) * LANES;
    }
    return found;
}

AVX2 uint32_t avx2_merge_count(struct span a, struct span b)
{
    return merge(a, b, NULL);
}

AVX2 uint32_t avx2_merge_locate(struct span a, struct span b, struct matches matches)
{
    return merge(a, b, &matches);
}

/* Stores the lanes that have a bit in `chosen` side by side, and rubbish after them. */
AVX2_INLINE uint32_t pack_half(__m128i lanes, uint32_t chosen, uint32_t *to)
{
    static const int32_t sources[16][4] = {
        {0}, {0},    {1},    {0, 1},    {2},    {0, 2},    {1, 2},    {0, 1, 2},
        {3}, {0, 3}, {1, 3}, {0, 1, 3}, {2, 3}, {0, 2, 3}, {1, 2, 3}, {0, 1, 2, 3},
    };
    __m128i order = _mm_loadu_si128((const __m128i *)sources[chosen]);
    _mm_storeu_ps((float *)to, _mm_permutevar_ps(_mm_castsi128_ps(lanes), order));
    return __builtin_popcount(chosen);
}

/* As merge(), but a vector of `a` gathers its hits until it is done with, as only then is it known
 * which ids have none. The last vector of `b` is never done with. */
AVX2 uint32_t avx2_merge_keep(struct span a, struct span b, bool in_b, uint32_t *kept)
{
    uint32_t count = 0, hits = 0, flip = in_b ? 0 : UINT32_MAX, i = 0;
    for (uint32_t j = 0; i < a.length && b.length;) {
        __m256i x = load_ids(a, i, -1);
        hits |= lanes_found_in(x, load_ids(b, j, -2));
        uint32_t x_last = a.ids[smaller(i + LANES, a.length) - 1];
        uint32_t y_last = b.ids[smaller(j + LANES, b.length) - 1];
        uint32_t more_of_b = j + LANES < b.length;
        uint32_t x_done = (x_last <= y_last) | !more_of_b;
        uint32_t chosen = (hits ^ flip) & top_bits(live_lanes(a, i)) & -x_done;
        count += pack_half(_mm256_castsi256_si128(x), chosen & 0xf, kept + count);
        count += pack_half(_mm256_extracti128_si256(x, 1), chosen >> 4, kept + count);
        hits &= x_done - 1;
        i += x_done * LANES;
        j += ((y_last <= x_last) & more_of_b) * LANES;
        if (!more_of_b && y_last <= x_last)
            break;
    }
    while (!in_b && i < a.length)
        kept[count++] = a.ids[i++];
    return count;
}

/* A bit for each of the ids from index `first` on that is in the set. */
AVX2_INLINE uint32_t probe(struct bitset a, struct span b, uint32_t first)
{
    __m256i live = live_lanes(b, first);
    __m256i ids = _mm256_maskload_epi32((const int *)b.ids + first, live);
    __m256i words =
        _mm256_mask_i32gather_epi32(_mm256_setzero_si256(), (const int *)a.words,
                                    _mm256_srli_epi32(ids, __builtin_ctz(WORD_BITS)), live, 4);
    __m256i bits_above = _mm256_andnot_si256(ids, _mm256_set1_epi32(WORD_BITS - 1));
    return top_bits(_mm256_sllv_epi32(words, bits_above));
}

AVX2 static uint32_t probe_count(struct bitset a, struct span b)
{
    uint32_t found = 0;
    for (uint32_t j = 0; j < b.length; j += LANES)
        found += __builtin_popcount(probe(a, b, j));
    return found;
}

AVX2 static uint32_t probe_locate(struct bitset a, struct span b, struct matches matches)
{
    enum { BATCH = 64 }; /* One mispredicted end of the inner loop serves this many ids. */
    uint32_t found = 0;
    for (uint32_t j = 0; j < b.length; j += BATCH) {
        uint64_t hits = 0;
        for (uint32_t lane = 0; lane < BATCH && j + lane < b.length; lane += LANES)
            hits |= (uint64_t)probe(a, b, j + lane) << lane;
        for (; hits; hits &= hits - 1, found++) {
            uint32_t index = j + __builtin_ctzll(hits);
            matches.in_a[found] = bitset_index(a, b.ids[index]);
            matches.in_b[found] = index;
        }
    }
    return found;
}

AVX2_INLINE __m256i common_bits(const uint32_t *a, const uint32_t *b)
{
    return _mm256_and_si256(_mm256_load_si256((const __m256i *)a),
                            _mm256_load_si256((const __m256i *)b));
}

/* AVX2 cannot count bits, so each nibble is looked up in a table. */
AVX2_INLINE __m256i common_ones_per_byte(const uint32_t *a, const uint32_t *b)
{
    const __m256i table =
        _mm256_broadcastsi128_si256(_mm_setr_epi8(0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4));
    const __m256i nibble = _mm256_set1_epi8(0x0f);
    __m256i both = common_bits(a, b);
    __m256i low = _mm256_and_si256(both, nibble);
    __m256i high = _mm256_and_si256(_mm256_srli_epi16(both, 4), nibble);
    return _mm256_add_epi8(_mm256_shuffle_epi8(table, low), _mm256_shuffle_epi8(table, high));
}

AVX2 static uint32_t and_count(const uint32_t *a, const uint32_t *b, uint32_t blocks)
{
    __m256i sums = _mm256_setzero_si256();
    for (; blocks; blocks--, a += BLOCK_WORDS, b += BLOCK_WORDS) {
        __m256i ones =
            _mm256_add_epi8(common_ones_per_byte(a, b), common_ones_per_byte(a + LANES, b + LANES));
        sums = _mm256_add_epi64(sums, _mm256_sad_epu8(ones, _mm256_setzero_si256()));
    }
    return sums[0] + sums[1] + sums[2] + sums[3];
}

/* A bit for each lane in which the two have a bit in common. */
AVX2_INLINE uint32_t meeting_lanes(const uint32_t *a, const uint32_t *b)
{
    __m256i apart = _mm256_cmpeq_epi32(common_bits(a, b), _mm256_setzero_si256());
    return (uint8_t)~_mm256_movemask_ps(_mm256_castsi256_ps(apart));
}

AVX2 uint32_t avx2_and_locate(struct bitset a, const uint32_t *b, uint32_t blocks, uint32_t *in_a)
{
    uint32_t found = 0;
    for (uint32_t first = 0; first < blocks * BLOCK_WORDS; first += BLOCK_WORDS) {
        uint32_t hits = meeting_lanes(a.words + first, b + first) |
                        meeting_lanes(a.words + first + LANES, b + first + LANES) << LANES;
        for (; hits; hits &= hits - 1) {
            uint32_t word = first + __builtin_ctz(hits);
            found = bitset_locate(a, word, b[word], in_a, found);
        }
    }
    return found;
}

AVX2 uint32_t avx2_and_store(const uint64_t *a, const uint64_t *b, uint32_t words, uint64_t *both)
{
    return matrix_and_store(a, b, words, both);
}

AVX2 uint64_t avx2_edges_within(struct bit_matrix matrix, const uint64_t *members, uint32_t words)
{
    return matrix_edges_within(matrix, members, words);
}

AVX2 uint32_t avx2_degrees_within(struct bit_matrix matrix, const uint64_t *members, uint32_t words,
                                  uint32_t *degrees)
{
    return matrix_degrees_within(matrix, members, words, degrees);
}

const struct set_kernels avx2_set_kernels = {
    .name = "AVX2",
    .search_ratio = AVX2_SEARCH_RATIO,
    .merge_count = avx2_merge_count,
    .merge_locate = avx2_merge_locate,
    .merge_keep = avx2_merge_keep,
    .probe_count = probe_count,
    .probe_locate = probe_locate,
    .and_count = and_count,
    .and_locate = avx2_and_locate,
    .and_store = avx2_and_store,
    .edges_within = avx2_edges_within,
    .degrees_within = avx2_degrees_within,
};
#endif
