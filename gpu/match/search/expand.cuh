/* Grows the trie by one level. */
#pragma once

#include "gpu/match/portion.cuh"
#include "gpu/match/search/candidates.cuh"

/* Fills in a source for each partial match, and returns their total length. Unless `weights` is
 * NULL, a match whose own is 0 gets none. */
uint64_t expand_survey(struct gpu_stream *stream, const struct search_graph *graph,
                       struct frontier frontier, const struct condition *condition,
                       const uint128_t *weights, struct sources sources);

/* Tries the candidates from `first` to before `end`, of `total`, and puts a node for each that
 * passes in `children`. It cannot overflow, since each gives at most one. `trials` is scratch for
 * as many. Returns the number of nodes. Unless `only` is NULL, no other vertex passes. */
uint64_t expand_chunk(struct gpu_stream *stream, const struct search_graph *graph,
                      struct frontier frontier, const struct condition *condition,
                      struct sources sources, uint64_t first, uint64_t end, uint64_t total,
                      const struct portion *only, uint64_t *trials, uint64_t *children);
