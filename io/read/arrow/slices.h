/* Reads the chosen columns of an Arrow table on every core, a slice of rows at a time. */
#pragma once

#include "io/read/arrow/cells.h"
#include "io/read/collect/collection.h"

/* Called on several threads at once, with the slices in any order, unless they were asked for in
 * order. A slice has at least one row. */
typedef bool arrow_slice_reader(void *context, const struct arrow_slice *slice,
                                struct collector *collector, struct error *err);

/* To the end of the table, whose columns have been chosen. Of several errors in rows, the first is
 * given. The first batches may have been listed already. */
bool arrow_read_slices(struct arrow_table *table, bool in_order, arrow_slice_reader *read,
                       void *context, struct collection *collection, struct error *err);
