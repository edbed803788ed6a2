/* Checks that a table's rows are edges, and that the columns taken for their ends are those. */
#pragma once

#include "io/read/layout/layout.h"
#include "io/read/layout/sample.h"

/* Fails on a block of numbers that is square, or has an edge in each column. `complete` says that
 * nothing follows the sample's lines. */
bool check_not_matrix(const struct sample *sample, bool complete, struct error *err);

/* For ends that were chosen by position alone, and a head at the first edge, which it may fill
 * further. Fails, naming the pair, if two other columns look more like the ends. */
bool check_ends(struct head *head, const struct layout *layout, struct error *err);
