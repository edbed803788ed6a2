/* The sorting functions of the engine interface; see graph/engine.h. */
#pragma once

#include "gpu/lane.cuh"

uint64_t gpu_sort_bytes(struct engine *engine, const struct sort_job *job);
bool gpu_sort(struct lane *lane, struct sort_job *job, struct error *err);
