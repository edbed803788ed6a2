/* Sorted lists in host memory, however few of their arcs the card can hold. */
#pragma once

#include "gpu/out_of_core/build/source.cuh"

extern "C" {
#include "graph/out_of_core/graph.h"
}

/* More than `working_bytes` only if it cannot do with so little. */
uint64_t image_build_bytes(const struct tuning *tuning, const struct edge_source &source,
                           uint64_t working_bytes);
/* Reads neither `edges` nor `generator` of `build`. NULL if the stream has failed. */
struct graph_image *image_build(struct gpu_stream *stream, const struct edge_source &source,
                                struct out_of_core_build *build);
