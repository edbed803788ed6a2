/* Makes the next version of some lists: in their family's heap, or folded into a new base. */
#pragma once

#include "gpu/graph/version.cuh"
#include "gpu/update/changes.cuh"

/* What an update may take of the pool, and whether it fell short. */
struct allowance {
    uint64_t held_before; /* By the job, when the update began. */
    uint64_t bytes;
    uint64_t needed;
};

/* After a version has been given up: version_free() counts what it frees for no job. */
static inline void forget_held_since(struct gpu_stream *stream, uint64_t held)
{
    control_hold(stream->base.control, (int64_t)(held - control_held(stream->base.control)));
}

/* Enough for the next version, whichever way it is made. */
uint64_t fold_bytes(uint32_t vertices, uint64_t arcs);

/* Takes layout_bytes() for the changes without asking the allowance, and leaves `reserve` of it for
 * later steps. NULL on failure. */
struct gpu_version *apply_changes(struct gpu_stream *stream, struct gpu_version *old,
                                  const struct changes &changes, uint32_t vertices,
                                  struct allowance *allowance, uint64_t reserve);
