/* The triangles that a batch ends and begins, from the lists at its edges alone. */
#pragma once

#include "gpu/update/changes.cuh"

uint64_t changed_triangles_bytes(uint64_t changes);

/* For undirected lists. Sets the job's two counts. */
void count_changed_triangles(struct gpu_stream *stream, const struct adjacency &old,
                             const struct changes &changes, const struct adjacency &next,
                             struct update_job *job);
