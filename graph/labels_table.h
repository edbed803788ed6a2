/* The inside of `struct labels`, for the readers that fill it in. */
#pragma once

#include "graph/labels.h"

/* Labels are numbered in the order that their texts would have as ids. */
struct labels_table {
    struct labels labels;
    const char *const *texts; /* [count] */

    /* The table starts one block of memory, which holds all that it points to. */
    void (*free_block)(void *block);
};
