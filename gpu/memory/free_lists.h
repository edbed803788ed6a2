/* Free blocks by size, found in constant time: two-level segregated fit (Masmano et al., 2004).
 * Each power of two is cut into 16 classes, and bitmaps say which classes hold a block. */
#pragma once

#include <stdint.h>

enum { BLOCK_ALIGNMENT = 256, SIZE_LEVELS = 64, CLASS_BITS = 4, CLASSES = 1 << CLASS_BITS };

/* Describes device memory from host memory, as the host cannot read a header stored in a block. */
struct pool_block {
    uint64_t address, bytes; /* Multiples of BLOCK_ALIGNMENT. */

    struct pool_block *before, *after; /* Neighbours by address. */
    struct free_lists *free_in;        /* NULL while it is handed out. */
    struct pool_block *previous, *next;
};

/* A zeroed value is empty. */
struct free_lists {
    uint64_t levels_in_use;
    uint32_t classes_in_use[SIZE_LEVELS];
    struct pool_block *heads[SIZE_LEVELS][CLASSES];
};

void free_lists_insert(struct free_lists *lists, struct pool_block *block);
void free_lists_remove(struct pool_block *block);

/* A block of at least `bytes`, from the lowest class that is sure to have one, or NULL. */
struct pool_block *free_lists_find(const struct free_lists *lists, uint64_t bytes);
