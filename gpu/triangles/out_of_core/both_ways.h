#pragma once

#include "graph/image.h"
#include "runtime/control.h"

/* Each arc of a directed image in the lists of both its ends. Unlike those of other images, the
 * lists are in no order, and hold twice a neighbour that has arcs both ways. NULL on failure. */
struct graph_image *both_ways(const struct graph_image *image, struct budget *budget,
                              const struct control *control, struct error *err);
