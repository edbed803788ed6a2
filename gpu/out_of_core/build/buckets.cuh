/* Scatters arcs into buckets in host memory by their keys (gpu/graph/keys.cuh). A bucket spans at
 * most 2^32 keys, so an arc in it takes one word, as it will in the finished list. */
#pragma once

#include "gpu/out_of_core/build/source.cuh"

struct key_range {
    uint64_t low, high;
};

struct buckets {
    /* Bucket b has those of the keys from keys.low + (b << shift) on; a word is a key less that. */
    struct key_range keys;
    int shift;
    uint32_t count;
    uint64_t *starts; /* [count + 1]: where each has its words. For counted_free(). */
    uint64_t loops;   /* Edges that were left out. */
};

struct scatter_plan {
    struct edge_source source;
    struct key_range keys; /* Holds every arc of the source. */
    uint64_t capacity;     /* Arcs on the card at once. No bucket spans more rows than this. */
    struct budget *host_memory;
    uint32_t *words;
    uint64_t first_word;
    bool reports; /* Its progress, as the first two of BUILD_PASSES. */
};

enum { BUILD_PASSES = 3 };

static inline uint64_t arcs_per_edge(const struct edge_source &source)
{
    return source.directed ? 1 : 2;
}

static inline uint64_t arc_bound(const struct edge_source &source)
{
    return source.edge_bound * arcs_per_edge(source);
}

/* Reads the source twice, and fills as many words as it has arcs. There is no order within a
 * bucket. Unless the range is a single key, a bucket spans fewer keys than the range. */
struct buckets buckets_fill(struct gpu_stream *stream, const struct scatter_plan &plan);
uint64_t buckets_fill_bytes(const struct edge_source &source, uint64_t capacity);
