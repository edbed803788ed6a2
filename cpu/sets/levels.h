/* The tables that set_kernels_up_to() picks from. Each runs only on a processor of its level. */
#pragma once

#include "cpu/sets/kernels.h"

/* The best that this processor has, but no more than `level`. */
const struct set_kernels *set_kernels_up_to(enum vector_level level);

extern const struct set_kernels portable_set_kernels;

#ifdef __x86_64__
extern const struct set_kernels avx2_set_kernels, avx512_set_kernels;

/* AVX-512 uses these too: in a merge, twice the lanes would compare each id with twice as many
 * others. */
enum { AVX2_SEARCH_RATIO = 32 };
uint32_t avx2_merge_count(struct span a, struct span b);
uint32_t avx2_merge_locate(struct span a, struct span b, struct matches matches);
uint32_t avx2_merge_keep(struct span a, struct span b, bool in_b, uint32_t *kept);
uint32_t avx2_and_locate(struct bitset a, const uint32_t *b, uint32_t blocks, uint32_t *in_a);
uint32_t avx2_and_store(const uint64_t *a, const uint64_t *b, uint32_t words, uint64_t *both);
uint64_t avx2_edges_within(struct bit_matrix matrix, const uint64_t *members, uint32_t words);
uint32_t avx2_degrees_within(struct bit_matrix matrix, const uint64_t *members, uint32_t words,
                             uint32_t *degrees);
#endif
