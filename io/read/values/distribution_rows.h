#pragma once

#include "io/read/text/head.h"
#include "io/read/values/distribution.h"

/* Reads rows of id and weight from a filled head to the end of the text. */
bool read_distribution_rows(struct head *head, const struct ids *ids, struct control *control,
                            struct read_distribution *result, struct error *err);
