/* STRATEGY_BITMAP: marks the source's list in a bitmap, once for all its edges. A target's list is
 * then tested against that id by id, or a hub's row a block of bits at a time. */
#pragma once

#include "cpu/triangles/counter.h"
#include "cpu/triangles/hubs.h"

/* Counts at the dag's edges [begin, end). `hubs` is NULL for totals at edges, and `columns` is
 * given only for totals at vertices. */
void bitmap_count(struct counter *counter, const struct hub_rows *hubs,
                  const struct hub_rows *columns, uint64_t begin, uint64_t end);
