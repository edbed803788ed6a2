/* A graph's lists, ids, labels and weights as fields. Each reader checks all that the rest of gqd
 * takes for granted, so bytes that pass are safe to use whoever wrote them. */
#pragma once

#include "graph/annotations.h"
#include "graph/image.h"
#include "server/store/format/fields.h"

bool put_lists(struct fields *fields, const struct graph_image *image);
/* Fills the arrays of `image`, whose counts are set. */
bool get_lists(struct fields *fields, struct graph_image *image);

bool put_ids(struct fields *fields, struct ids *ids);
/* NULL on failure. */
struct ids *get_ids(struct fields *fields);

/* `labels` are flat. They may be NULL, and so may `*labels` be, for none. */
bool put_labels(struct fields *fields, const struct labels *labels, uint64_t vertices);
bool get_labels(struct fields *fields, uint32_t vertices, struct property **labels);

bool put_weights(struct fields *fields, struct property *weights);
/* For the edges of `image`. NULL on failure. */
struct property *get_weights(struct fields *fields, const struct graph_image *image);
/* As fields_require(), that each is finite and not negative. */
bool require_valid_weights(const struct fields *fields, const double *weights, uint64_t count);
/* Fails as damage if the total is too much for a double, by more than rounding explains. */
bool settle_total_weight(long double *total, struct error *err);
