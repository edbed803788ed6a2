/* The sorting functions of the engine interface; see graph/model.h. */
#pragma once

#include "gpu/stream.cuh"

uint64_t gpu_sort_bytes(struct engine *engine, const struct sort_job *job);
bool gpu_sort(struct stream *stream, struct sort_job *job, struct error *err);
