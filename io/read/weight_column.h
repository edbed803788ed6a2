/* Finds the weights in a table of edges. */
#pragma once

#include "io/read/layout.h"
#include "io/read/sample.h"

/* For a layout that has its other columns, where the user chose none for the weight. `header` may
 * be NULL. */
bool find_weight_column(const struct sample *sample, const struct row *header,
                        const struct row *data, struct layout *layout, struct error *err);

/* The field itself; or if it opens the attributes that NetworkX writes, the weight among them. */
struct field weight_in(struct field field, char separator);
