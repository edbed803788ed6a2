#include "cpu/sets/levels.h"

const struct set_kernels *set_kernels_up_to(enum vector_level level)
{
#ifdef __x86_64__
    if (level >= VECTORS_AVX512 && __builtin_cpu_supports("avx512f") &&
        __builtin_cpu_supports("avx512vpopcntdq"))
        return &avx512_set_kernels;
    if (level >= VECTORS_AVX2 && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("popcnt"))
        return &avx2_set_kernels;
#else
    (void)level;
#endif
    return &portable_set_kernels;
}
