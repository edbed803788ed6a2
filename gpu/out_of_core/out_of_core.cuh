/* The card's functions for graphs that stay in host memory. */
#pragma once

#include "gpu/stream.cuh"

extern "C" {
#include "graph/out_of_core/graph.h"
}

extern const struct out_of_core_ops gpu_out_of_core_ops;
