/* The tensor cores' product of matrices of bits, whose entries are popcounts of ANDs. A warp makes
 * 128 of them, of 128 bits each, with one instruction. */
#pragma once

#include "gpu/kernel.cuh"

/* The lanes of a warp form 8 quads. A quad holds a row of bits, and each of its lanes one word. */
enum { QUADS = 8, QUAD_LANES = 4 };

static inline __device__ uint32_t quad_index()
{
    return warp_lane() / QUAD_LANES;
}

static inline __device__ uint32_t quad_lane()
{
    return threadIdx.x % QUAD_LANES;
}

/* [this quad's first or second left row][the right row of quad 2 * quad_lane(), or of the next] */
struct common_bits {
    uint32_t of[2][2];
};

/* Each quad brings two left rows and a right row. Adds the bits that each of the 16 left rows has
 * in common with each of the 8 right ones. All 32 threads of the warp must call it. */
static __forceinline__ __device__ void
add_common_bits(struct common_bits *sums, uint32_t first_left, uint32_t second_left, uint32_t right)
{
#ifdef __CUDACC__
    asm volatile("mma.sync.aligned.m16n8k128.row.col.s32.b1.b1.s32.and.popc "
                 "{%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
                 : "+r"(sums->of[0][0]), "+r"(sums->of[0][1]), "+r"(sums->of[1][0]),
                   "+r"(sums->of[1][1])
                 : "r"(first_left), "r"(second_left), "r"(right));
#else
    simt_add_common_bits(sums->of, first_left, second_left, right);
#endif
}

/* Adds `amount` if `bits` has any of `mask`. Written in C, this takes four instructions, not one.
 */
static __forceinline__ __device__ void add_if_any(uint32_t *sum, uint32_t amount, uint32_t bits,
                                                  uint32_t mask)
{
#ifdef __CUDACC__
    asm("{ .reg .pred any; setp.ne.u32 any, %2, 0; @any add.u32 %0, %0, %1; }"
        : "+r"(*sum)
        : "r"(amount), "r"(bits & mask));
#else
    *sum += bits & mask ? amount : 0;
#endif
}
