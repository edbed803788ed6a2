/* Makes the next version of an adjacency: in its family's heap, or compacted into a new base. */
#pragma once

#include "gpu/graph/version.cuh"
#include "gpu/update/changes.cuh"

/* After a version has been given up: version_free() counts what it frees for no job. */
static inline void forget_held_since(struct gpu_stream *stream, uint64_t held)
{
    control_hold(stream->base.control, (int64_t)(held - control_held(stream->base.control)));
}

/* The most that compact_version() takes. */
uint64_t compaction_bytes(uint32_t vertices, uint64_t arcs);
/* NULL on failure. */
struct gpu_version *compact_version(struct gpu_stream *stream, const struct adjacency &old,
                                    const struct changes &changes, uint32_t vertices);

/* As revise_in_heap() of struct update_steps, and NULL if it declines or fails. Takes
 * layout_bytes() for the changes beyond `room`. */
struct gpu_version *continue_in_heap(struct gpu_stream *stream, struct gpu_version *old,
                                     const struct changes &changes, uint32_t vertices,
                                     uint64_t room, struct heap_quota quota, uint64_t *enough);
