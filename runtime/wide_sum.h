/* Peers add 32-bit items and drop the carries, so a wider count travels as digits that leave room
 * for them. */
#pragma once

#include "runtime/peers.h"

enum { WIDE_SUM_DIGITS = 4 };

/* Like peers->add_up(), for counts of 64 bits. `digits` is room for WIDE_SUM_DIGITS of each. */
bool wide_sum(struct peers *peers, uint64_t *counts, uint64_t length, uint32_t *digits,
              struct error *err);
