/* A count of triangles as a part of another job. */
#pragma once

#include "gpu/stream.cuh"

extern "C" {
#include "jobs/triangles/triangles.h"
}

extern "C" const struct job_impl gpu_triangles;

/* The triangles at each edge of the dag, once every unit has run. Only for PER_EDGE. */
const uint32_t *gpu_triangles_per_edge(const struct triangle_run *run);
