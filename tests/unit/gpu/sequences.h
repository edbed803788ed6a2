/* gpu/sort/primitives.cuh, driven from C, on inputs whose results follow from a formula. They are
 * made and checked on the card, so that they can have billions of items. */
#pragma once

#include "graph/model.h"

enum primitive { EXCLUSIVE_SUM, DROP_REPEATS, DROP_ABSENT, FLAGGED_INDICES, PRIMITIVES };

struct verdict {
    uint64_t results, wrong_results;
};

/* The selections should keep the first of every `period` items. It takes 16 bytes an item. */
bool run_primitive(struct stream *stream, enum primitive primitive, uint64_t count, uint64_t period,
                   struct verdict *verdict, struct error *err);
