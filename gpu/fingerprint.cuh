/* Arrays on the card in the fingerprint of a distributed job; see runtime/fingerprint.h. */
#pragma once

#include "gpu/stream.cuh"

extern "C" {
#include "runtime/fingerprint.h"
}

#include <initializer_list>

static inline uint64_t fingerprint_add_all(uint64_t fingerprint,
                                           std::initializer_list<uint64_t> values)
{
    for (uint64_t value : values)
        fingerprint = fingerprint_add(fingerprint, value);
    return fingerprint;
}

/* Adds the order of an index's vertices and the lengths of their lists. `vertex_at` may be NULL.
 * The lists themselves follow from the graph, and would take far longer to read. Waits. */
uint64_t fingerprint_add_numbering(struct gpu_stream *stream, uint64_t fingerprint,
                                   uint32_t vertices, const uint32_t *vertex_at,
                                   const uint64_t *offsets);
