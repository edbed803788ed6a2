/* Builds an image in place: beside it there is only room to sort one list on each thread. */
#pragma once

#include "graph/out_of_core/graph.h"

struct graph_image *cpu_out_of_core_build(struct stream *stream, struct out_of_core_build *build,
                                          struct error *err);
