/* A file of labels: a row for each vertex, with its id and its label in two of the columns. */
#pragma once

#include "io/read/result.h"
#include "io/read/text/head.h"

/* Reads from a filled head to the end of the text, and acts on `graph` as read_labels() says.
 * `known` are the ids that rows are likely to have. */
bool read_label_rows(struct head *head, const struct ids *known, bool is_batch,
                     struct control *control, struct read_result *graph, struct error *err);
