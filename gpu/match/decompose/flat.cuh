/* The nodes that take a pass or two over the vertices or the lists. */
#pragma once

#include "gpu/match/decompose/values.cuh"

/* Gives the node its memory and makes it, unless it is a core, which is left zeroed, or a column.
 * Waits only for lists that leave some edges out. */
void node_make(struct gpu_stream *stream, const struct workbench *bench, uint16_t number);
/* The same for a NODE_TRIANGLES, from their numbers at the dag's edges. */
void node_make_triangles(struct gpu_stream *stream, const struct workbench *bench, uint16_t number,
                         const uint32_t *triangles);
