/* Making, copying and freeing graphs, resident or out of core. */
#pragma once

#include "graph/model.h"

/* Puts these operations in the wrapper's table. */
void wrap_graphs(struct engine_ops *ops);
