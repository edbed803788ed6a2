/* A part of a shared match that one rank can hand to another. */
#pragma once

#include "query/pattern.h"

/* Plain data, which means the same to every run with the same fingerprint. For any `parts`, the
 * pieces with each `part` below it and a zeroed `detail` make up the whole job. They interleave, so
 * they are of about equal size unless a hub decides. */
struct match_piece {
    uint32_t part, parts;
    uint32_t detail[MAX_PATTERN_VERTICES + 14]; /* The engine's own: what a split has left of it. */
};
