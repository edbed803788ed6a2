#pragma once

#include "runtime/control.h"

/* Its units are fine enough to show a hopeless search moving, and exact in a double. */
static inline struct progress match_progress(const char *phase, double fraction)
{
    const double units = 1e15;
    return (struct progress){phase, (uint64_t)(fraction * units), (uint64_t)units};
}
