/* Fair-share quotas, for all that users compete for: bytes, threads, names or connections.
 *
 * A user must leave free as much as they hold, or `reserve` if that is less. So a lone user gets
 * all but the reserve, the next one half of that, and nobody can take the last of it from a user
 * who holds nothing. */
#pragma once

#include "runtime/arithmetic.h"

#include <stdint.h>

/* The usual reserve is the limit divided by this. */
enum { RESERVE_DIVISOR = 16 };

/* How much more a user may take. */
static inline uint64_t fair_share_left(uint64_t held, uint64_t unused, uint64_t reserve)
{
    uint64_t beside_reserve = minus(unused, reserve);
    uint64_t beside_held = divide_up(minus(unused, held), 2);
    return larger(beside_reserve, beside_held);
}
