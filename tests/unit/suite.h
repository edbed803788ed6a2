/* Each test_*.c is one program: it defines this function, and tests/unit/main.c runs it. */
#pragma once

#include <check.h>
#include <stdint.h>

void add_tests(TCase *tests);

/* A seeded generator (xorshift64*), the same on every platform. The state must not be 0. */
static inline uint64_t random_next(uint64_t *state)
{
    *state ^= *state >> 12;
    *state ^= *state << 25;
    *state ^= *state >> 27;
    return *state * UINT64_C(0x2545f4914f6cdd1d);
}

static inline uint64_t random_below(uint64_t *state, uint64_t bound)
{
    return (random_next(state) >> 11) % bound;
}
