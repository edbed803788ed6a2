/* A file of labels: a row for each vertex, with its id and its label in two of the columns. */
#pragma once

#include "graph/read/head.h"
#include "graph/read/read.h"

/* Reads from a filled head to the end of the text, and acts on `graph` as read_labels() says. */
bool read_label_rows(struct head *head, struct control *control, struct read_result *graph,
                     struct error *err);
