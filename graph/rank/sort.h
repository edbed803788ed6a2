/* What a sorting job asks and gets, on either engine. All its arrays are the caller's, on the host.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum key_type { KEY_INT32, KEY_UINT32, KEY_FLOAT32, KEY_INT64, KEY_UINT64, KEY_FLOAT64 };

#define MAX_ITEMS 0x7fffffffU /* Keys in a sort, or nodes in a list. */

static inline size_t key_bytes(enum key_type type)
{
    return type >= KEY_INT64 ? sizeof(uint64_t) : sizeof(uint32_t);
}

/* NaNs are equal and come last in both directions. With `order` the sort is stable, -0 equals +0,
 * and every key keeps its bits. Without, -0 is below +0 and a NaN may come back as any other. */
struct sort_job {
    enum key_type type;
    bool descending;
    uint32_t count;
    void *keys;      /* Sorted in place; rubbish after a failure. */
    uint32_t *order; /* Gets each sorted key's first position. NULL if that is not wanted. */

    bool was_nearly_sorted; /* Out: the strategy for such input ran. */
};
