/* The pool's address range, cut into equal segments that have memory only while they are needed.
 * Not thread-safe. */
#pragma once

#include "runtime/error.h"

struct segments {
    uint64_t address, bytes; /* The whole range. */
    uint64_t mapped_bytes, mapped_limit;
    uint64_t busy_bytes; /* Of the segments in which anything is held. */

    int shift; /* A segment has 2^shift bytes. */
    struct segment *table;
    uint64_t touched; /* Segments from this one on have never been used. */
};

bool segments_open(struct segments *segments, uint64_t budget, struct error *err);
void segments_close(struct segments *segments);

/* Puts memory behind a range, and keeps it there until the range is released, whole or in parts. */
bool segments_hold(struct segments *segments, uint64_t address, uint64_t bytes, struct error *err);
void segments_release(struct segments *segments, uint64_t address, uint64_t bytes);

/* Call age, then unmap_one until it is false, to give back what has been idle for a whole period.
 * They are separate so that the caller can let others in between slow driver calls. */
void segments_age(struct segments *segments);
bool segments_unmap_one(struct segments *segments);
