/* What a sorting job asks and gets, on either engine. All its arrays are the caller's, on the host.
 */
#pragma once

#include "runtime/column.h"
#include "runtime/mapped.h"

#include <stdint.h>

/* NaNs are equal and come last in both directions. With `order` the sort is stable, -0 equals +0,
 * and every key keeps its bits. Without, -0 is below +0 and a NaN may come back as any other. */
struct sort_job {
    enum number_type type;
    bool descending;
    uint32_t count;
    void *keys;      /* Sorted in place; rubbish after a failure. */
    uint32_t *order; /* Gets each sorted key's first position. NULL if that is not wanted. */
    const struct mapped
        *unsorted; /* If not NULL, the keys come from here, and only go to `keys`. */

    bool was_nearly_sorted; /* Out: the strategy for such input ran. */
};
