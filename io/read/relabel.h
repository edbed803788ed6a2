/* The labels of the version that a batch makes. Both functions replace `*labels`, which may be or
 * become NULL, and free it, unless nothing changes. `vertices` is the new version's count. */
#pragma once

#include "io/read/translation.h"

/* Gives every vertex of `input` the label that it has there, or none. */
bool relabel(struct labels **labels, uint32_t vertices, const struct read_result *input,
             const struct translation *translation, struct batch_work work);

/* For new vertices without a label. */
bool labels_cover(struct labels **labels, uint32_t vertices, struct batch_work work);
