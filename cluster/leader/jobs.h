/* The operations of struct engine_ops for jobs. A slice of a split job may end with nothing to
 * show, where rank 0 has no piece and waits for the others. */
#pragma once

#include "runtime/engine.h"

uint64_t leader_job_bytes(struct engine *engine, const struct job_args *args);
struct run *leader_job_open(struct stream *stream, const struct job_args *args, struct error *err);
