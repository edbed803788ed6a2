/* The tables that set_kernels_up_to() picks from. Each runs only on a processor of its level. */
#pragma once

#include "cpu/sets/kernels.h"

extern const struct set_kernels portable_set_kernels;

#ifdef __x86_64__
extern const struct set_kernels avx2_set_kernels, avx512_set_kernels;

/* AVX-512 uses these too: twice the lanes would compare each id with twice as many others. */
enum { AVX2_SEARCH_RATIO = 32 };
uint32_t avx2_merge_count(struct span a, struct span b);
uint32_t avx2_merge_locate(struct span a, struct span b, struct matches matches);
#endif
