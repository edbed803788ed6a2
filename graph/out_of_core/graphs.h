/* Making, copying and freeing graphs, resident or out of core. */
#pragma once

#include "graph/model.h"

/* The least room in which a graph of these sizes is resident. Jobs in blocks must fit beside it, or
 * they would be refused on it and yet run on a larger graph, which is out of core. */
uint64_t room_for_resident(struct engine *engine, const struct graph_image *sizes);

/* Puts these operations in the wrapper's table. */
void wrap_graphs(struct engine_ops *ops);
