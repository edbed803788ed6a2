/* How a team of a GPU keeps a table. The planner prices what the kernel will choose. */
#pragma once

#include "query/decompose/program.h"

/* BITS and DIRECT have a slot for each vertex of a range. The others have their values, and after
 * those their vertices plus 1. LISTED cannot be looked up. */
enum table_layout { BITS, DIRECT, HASHED, LISTED };

enum { TABLE_ALIGNMENT = 16 };

struct table_shape {
    uint32_t layout, slots;
    uint64_t bytes;
};

PORTABLE_FUNCTION struct table_shape shape_of_table(uint32_t layout, uint32_t width, uint32_t slots)
{
    uint64_t bytes =
        layout == BITS ? slots / 8 + 1 : (uint64_t)slots * 4 * (width + (layout != DIRECT));
    struct table_shape shape = {layout, slots,
                                (bytes + TABLE_ALIGNMENT - 1) & ~(uint64_t)(TABLE_ALIGNMENT - 1)};
    return shape;
}

PORTABLE_FUNCTION struct table_shape whole_range_shape(const struct core_step *step, uint32_t range)
{
    return shape_of_table(step->width == ONLY_ONES ? BITS : DIRECT, step->width, range);
}

/* Whether the whole range is the best however few entries there are. It is cleared quickly, and
 * leaves later tables their part of the `near` bytes of shared memory. */
PORTABLE_FUNCTION bool whole_range_is_cheap(const struct core_step *step, uint32_t range,
                                            uint32_t near)
{
    return !step->is_source && whole_range_shape(step, range).bytes * step->tables_left <= near;
}

/* For up to `most` entries. The whole range is the quicker to use, but the slower to clear and to
 * run through. A table that does not fit in `near` has the smaller of its shapes. */
PORTABLE_FUNCTION struct table_shape choose_shape(const struct core_step *step, uint32_t range,
                                                  uint32_t most, uint32_t near)
{
    if (step->action == FIX)
        return shape_of_table(LISTED, step->width, most);
    uint32_t slots = most + most / 2 + 1;
    struct table_shape whole = whole_range_shape(step, range);
    struct table_shape hashed = shape_of_table(HASHED, step->width, slots);
    if (whole.bytes <= hashed.bytes || whole_range_is_cheap(step, range, near) ||
        (whole.bytes <= near && whole.bytes <= (step->is_source ? 2 : 8) * hashed.bytes))
        return whole;
    bool can_be_sparse = !step->is_source && 4 * hashed.bytes * step->tables_left <= near;
    return can_be_sparse ? shape_of_table(HASHED, step->width, 4 * slots) : hashed;
}
