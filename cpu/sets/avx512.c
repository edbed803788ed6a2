#include "cpu/sets/levels.h"

#ifdef __x86_64__
#include <immintrin.h>

#define AVX512 __attribute__((target("avx512f,avx512vpopcntdq,popcnt")))
#define AVX512_INLINE AVX512 __attribute__((always_inline)) static inline

enum { LANES = 16 };

struct probed {
    __m512i word_indices;
    __m512i bits_through; /* Each id's word, shifted until the id's own bit is the top one. */
    __mmask16 hits;
};

/* Looks up the ids from index `first` on. */
AVX512_INLINE struct probed probe(struct bitset a, struct span b, uint32_t first)
{
    const __m512i zero = _mm512_setzero_si512();
    __mmask16 live = b.length - first < LANES ? (1U << (b.length - first)) - 1 : 0xffff;
    __m512i ids = _mm512_maskz_loadu_epi32(live, b.ids + first);
    __m512i word_indices = _mm512_srli_epi32(ids, __builtin_ctz(WORD_BITS));
    __m512i words = _mm512_mask_i32gather_epi32(zero, live, word_indices, a.words, 4);
    __m512i bits_above = _mm512_andnot_si512(ids, _mm512_set1_epi32(WORD_BITS - 1));
    __m512i bits_through = _mm512_sllv_epi32(words, bits_above);
    return (struct probed){word_indices, bits_through, _mm512_cmplt_epi32_mask(bits_through, zero)};
}

AVX512 static uint32_t probe_count(struct bitset a, struct span b)
{
    uint32_t found = 0;
    for (uint32_t j = 0; j < b.length; j += LANES)
        found += __builtin_popcount(probe(a, b, j).hits);
    return found;
}

/* Stores whole vectors, hence MATCHES_SLACK: compressing straight to memory is slow on AMD. */
AVX512 static uint32_t probe_locate(struct bitset a, struct span b, struct matches matches)
{
    __m512i in_b = _mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    uint32_t found = 0;
    for (uint32_t j = 0; j < b.length; j += LANES) {
        struct probed probed = probe(a, b, j);
        __m512i before = _mm512_mask_i32gather_epi32(_mm512_setzero_si512(), probed.hits,
                                                     probed.word_indices, a.members_before, 4);
        __m512i lower_bits = _mm512_slli_epi32(probed.bits_through, 1);
        __m512i in_a = _mm512_add_epi32(before, _mm512_popcnt_epi32(lower_bits));
        _mm512_storeu_si512(matches.in_a + found, _mm512_maskz_compress_epi32(probed.hits, in_a));
        _mm512_storeu_si512(matches.in_b + found, _mm512_maskz_compress_epi32(probed.hits, in_b));
        found += __builtin_popcount(probed.hits);
        in_b = _mm512_add_epi32(in_b, _mm512_set1_epi32(LANES));
    }
    return found;
}

AVX512 static uint32_t and_count(const uint32_t *a, const uint32_t *b, uint32_t blocks)
{
    __m512i sums = _mm512_setzero_si512();
    for (; blocks; blocks--, a += BLOCK_WORDS, b += BLOCK_WORDS) {
        __m512i both = _mm512_and_si512(_mm512_load_si512(a), _mm512_load_si512(b));
        sums = _mm512_add_epi64(sums, _mm512_popcnt_epi64(both));
    }
    return _mm512_reduce_add_epi64(sums);
}

AVX512 static uint64_t edges_within(struct bit_matrix matrix, const uint64_t *members,
                                    uint32_t words)
{
    enum { WIDE_LANES = 8, FEWEST_VECTOR_WORDS = 3 };
    if (words < FEWEST_VECTOR_WORDS)
        return avx2_edges_within(matrix, members, words);
    __m512i sums = _mm512_setzero_si512();
    for (uint32_t word = 0; word < words; word++)
        for (uint32_t first = 0; first <= word && members[word]; first += WIDE_LANES) {
            __mmask8 live = word - first < WIDE_LANES ? (2U << (word - first)) - 1 : 0xff;
            __m512i part = _mm512_maskz_loadu_epi64(live, members + first);
            for (uint64_t bits = members[word]; bits; bits &= bits - 1) {
                const uint64_t *row =
                    matrix_row(matrix, word * ROW_WORD_BITS + __builtin_ctzll(bits));
                __m512i both = _mm512_and_si512(part, _mm512_maskz_loadu_epi64(live, row + first));
                sums = _mm512_add_epi64(sums, _mm512_popcnt_epi64(both));
            }
        }
    return _mm512_reduce_add_epi64(sums);
}

const struct set_kernels avx512_set_kernels = {
    .name = "AVX-512",
    .search_ratio = AVX2_SEARCH_RATIO,
    .merge_count = avx2_merge_count,
    .merge_locate = avx2_merge_locate,
    .merge_keep = avx2_merge_keep,
    .probe_count = probe_count,
    .probe_locate = probe_locate,
    .and_count = and_count,
    .and_locate = avx2_and_locate,
    .and_store = avx2_and_store,
    .edges_within = edges_within,
    .degrees_within = avx2_degrees_within,
};
#endif
