/* The operations that rank 0's own engine does by itself. */
#pragma once

#include "graph/model.h"

void alone_fill_ops(struct engine_ops *ops);
