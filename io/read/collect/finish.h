/* The last step of reading edges, which the host takes unless an engine will. */
#pragma once

#include "io/read/collect/collection.h"

/* For a complete collection whose direction is settled. Numbers its vertices, unless `result` has
 * its ids already, and merges its weights if they were asked for. Or, where the options' engine can
 * do those, leaves them in `result->rows`. */
bool finish_rows(struct collection *collection, const struct read_options *options,
                 struct read_result *result, struct error *err);

/* For a result that `has_bare_ids`: numbers its vertices after all. */
bool number_bare_ids(struct read_result *result, struct host_work work);

/* Once the engine's build_rows() has done `result->rows`: sets the ids and the weights. */
bool finish_from_engine(struct read_result *result, uint32_t vertices, struct error *err);
