/* --dot: matches as a drawing, in Graphviz's language. */
#pragma once

#include "client/gqctl/request.h"

/* Makes the request ask for rows that can be drawn, or says why it cannot. */
enum status dot_prepare(struct request *request, const struct options *options);

/* One cluster for each row of `result`. */
enum status dot_write(FILE *stream, const json_t *result);
