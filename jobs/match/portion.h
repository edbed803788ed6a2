/* Every stride-th of some numbered items: the part of them that this rank has yet to do. The items
 * are vertices, or tasks that follow from the graph alone, so a portion means the same on any rank.
 * Neighbouring items cost about the same, so every other one is about half of the work. */
#pragma once

#include "runtime/arithmetic.h"

#include <stdint.h>

/* A zeroed value is empty. */
struct portion {
    uint64_t next, end, stride;
};

static inline uint64_t portion_count(struct portion portion)
{
    return portion.next < portion.end ? (portion.end - portion.next - 1) / portion.stride + 1 : 0;
}

static inline uint64_t portion_at(struct portion portion, uint64_t index)
{
    return portion.next + index * portion.stride;
}

static inline void portion_end_at(struct portion *portion, uint64_t end)
{
    portion->end = smaller(portion->end, end);
}

/* Takes out every other item, but never the first, and returns those. */
static inline struct portion portion_halve(struct portion *portion)
{
    struct portion given = {0, 0, 0};
    if (portion_count(*portion) >= 2) {
        portion->stride *= 2;
        given = *portion;
        given.next += given.stride / 2;
    }
    return given;
}
