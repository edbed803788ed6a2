/* Builds the lists of query/role_lists.h. */
#pragma once

#include "gpu/match/search/trie.cuh"

extern "C" {
#include "query/role_lists.h"
}

/* The graph must have its roles. Adds two arrays to `kept`, and waits. */
struct csr role_lists_build(struct gpu_stream *stream, const struct search_graph *graph,
                            const struct role_list_kinds *kinds, struct arrays *kept);
