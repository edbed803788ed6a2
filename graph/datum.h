/* One value of a property, or null. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

union datum {
    uint64_t integer;
    double real;
};

/* Every bit is set, so as a real it is a NaN. */
#define NULL_DATUM ((union datum){UINT64_MAX})

static inline bool is_null(union datum datum)
{
    return datum.integer == UINT64_MAX;
}
