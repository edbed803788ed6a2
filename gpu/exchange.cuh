/* The calls of runtime/peers.h for arrays on the card. They pass through a window of host memory
 * whose size is fixed, whatever the graph's. They wait, and failures stick to the stream. */
#pragma once

#include "gpu/stream.cuh"

/* Only rank 0's items mean anything afterwards. */
void exchange_add_up(struct gpu_stream *stream, uint32_t *items, uint64_t count);
void exchange_add_up(struct gpu_stream *stream, uint64_t *items, uint64_t count);
/* Rank r gives the items [starts[r], starts[r + 1]), and gets all the rest. `starts` is on the
 * host, and begins with 0. */
void exchange_gather(struct gpu_stream *stream, struct partition partition, void *items,
                     uint64_t item_bytes, const uint64_t *starts);
