/* Host memory that is counted in a budget for as long as it is held. Any thread. */
#pragma once

#include "runtime/budget.h"

/* What each allocation takes beyond the bytes asked for. */
enum { COUNTED_OVERHEAD = 64 };

/* Zeroed memory, or NULL with the reason in `err`. */
void *counted_alloc(struct budget *budget, size_t bytes, struct error *err);

/* Makes room for `count` items in `array`, which may be NULL. If it must move, it at least doubles,
 * and is zeroed at its end. On failure it is left as it was. */
#define COUNTED_GROW(budget, array, count, err)                                                    \
    counted_grow(budget, (void **)&(array), (count) * sizeof *(array), err)
bool counted_grow(struct budget *budget, void **memory, size_t bytes, struct error *err);

/* Like realloc(): it grows to exactly `bytes` and does not zero the new part. The budget is charged
 * only the difference, where counted_grow() needs room for both copies. */
void *counted_extend(struct budget *budget, void *memory, size_t bytes, struct error *err);

/* Keeps at least the first `bytes`, in place, and gives back what it can of the rest. */
void counted_shrink(void *memory, size_t bytes);

/* Accepts NULL. */
void counted_free(void *memory);
