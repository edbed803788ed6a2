/* A reference count, for immutable things that several versions or threads hold. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Counts the holders after the first, so a zeroed value has one. */
struct refcount {
    uint32_t others;
};

static inline void refcount_retain(struct refcount *refcount)
{
    __atomic_fetch_add(&refcount->others, 1, __ATOMIC_RELAXED);
}

/* True if that was the last reference, and the caller must free the thing. */
static inline bool refcount_release(struct refcount *refcount)
{
    return __atomic_fetch_sub(&refcount->others, 1, __ATOMIC_ACQ_REL) == 0;
}
