/* The inside of `struct labels`, for the readers that fill it in. */
#pragma once

#include "graph/labels.h"

/* Labels are numbered in the order that their texts would have as ids. The table starts one
 * counted block, which holds all that it points to. */
struct labels_table {
    struct labels labels;
    const char *const *texts; /* [count] */
};
