/* Sorts one vertex's list on the calling thread. */
#pragma once

#include <stdint.h>

/* No id exceeds `largest`. `spare` has room for `count` ids and does not overlap them. */
void list_sort(uint32_t *ids, uint64_t count, uint32_t largest, uint32_t *spare);
