/* A small graph as a matrix of bits. The functions are inline so that each level of vector
 * instructions can compile them with its own way of counting bits: see cpu/sets/kernels.h. */
#pragma once

#include <stdint.h>

enum { ROW_WORD_BITS = 64 };

/* Row i has the neighbours of i that are below it. Its words after the one that would hold bit i
 * are rubbish. */
struct bit_matrix {
    uint64_t *words;
    uint32_t stride; /* Words from one row to the next. */
};

static inline uint64_t *matrix_row(struct bit_matrix matrix, uint32_t row)
{
    return matrix.words + (uint64_t)row * matrix.stride;
}

/* Returns how many bits `both` gets. */
__attribute__((always_inline)) static inline uint32_t
matrix_and_store(const uint64_t *a, const uint64_t *b, uint32_t words, uint64_t *both)
{
    uint32_t ones = 0;
    for (uint32_t word = 0; word < words; word++) {
        both[word] = a[word] & b[word];
        ones += __builtin_popcountll(both[word]);
    }
    return ones;
}

/* For a matrix that has both triangles: how many of `members` each of them is joined to, in their
 * order. Returns their number. */
__attribute__((always_inline)) static inline uint32_t
matrix_degrees_within(struct bit_matrix matrix, const uint64_t *members, uint32_t words,
                      uint32_t *degrees)
{
    uint32_t count = 0;
    for (uint32_t word = 0; word < words; word++)
        for (uint64_t bits = members[word]; bits; bits &= bits - 1) {
            const uint64_t *row = matrix_row(matrix, word * ROW_WORD_BITS + __builtin_ctzll(bits));
            uint32_t degree = __builtin_popcountll(members[0] & row[0]);
            for (uint32_t other = 1; other < words; other++)
                degree += __builtin_popcountll(members[other] & row[other]);
            degrees[count++] = degree;
        }
    return count;
}

/* The edges with both ends among `members`. */
__attribute__((always_inline)) static inline uint64_t
matrix_edges_within(struct bit_matrix matrix, const uint64_t *members, uint32_t words)
{
    uint64_t edges = 0;
    for (uint32_t word = 0; word < words; word++)
        for (uint64_t bits = members[word]; bits; bits &= bits - 1) {
            const uint64_t *row = matrix_row(matrix, word * ROW_WORD_BITS + __builtin_ctzll(bits));
            for (uint32_t lower = 0; lower <= word; lower++)
                edges += __builtin_popcountll(members[lower] & row[lower]);
        }
    return edges;
}
