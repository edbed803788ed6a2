/* Who owns a graph's adjacency. The versions that share a base are a family, with one heap for all
 * the pages and lists that they have changed.
 *
 * Only the newest version of a family is continued in it. So the versions that share a block are
 * always consecutive, and a block is a version's alone just if neither neighbour has it. So no
 * block needs a reference count, and an old version that lingers keeps only its own lists. */
#pragma once

#include "gpu/graph/adjacency.cuh"
#include "gpu/heap/heap.cuh"

struct family {
    struct arrays base;
    pthread_mutex_t lock; /* For the heap, and the versions' links. */
    struct heap heap;
};

struct gpu_version {
    struct index as_index; /* Only if it is a directed graph's undirected index. */
    struct adjacency lists;
    struct family *family;
    struct gpu_version *older, *newer;
    struct arrays table; /* lists.pages */
    uint64_t heap_bytes; /* Of the blocks that it reads. */
};

/* The first of a new family, which takes over `base`. On failure that is freed. */
struct gpu_version *version_found(struct gpu_stream *stream, struct adjacency lists,
                                  struct arrays *base);

/* A version that so far equals `newest`, but may have more vertices, and has a table of its own to
 * change. The caller holds the family's lock. NULL on failure. */
struct gpu_version *version_continue(struct gpu_stream *stream, struct gpu_version *newest,
                                     uint32_t vertices);
uint64_t version_table_bytes(uint32_t vertices);

uint64_t version_bytes(const struct gpu_version *version);

/* From any thread, without the family's lock, when no kernel can be using it. Accepts NULL. */
void version_free(struct gpu_engine *engine, struct gpu_version *version);

/* What a list takes of the heap, wherever it lies. */
static inline __device__ uint64_t heap_bytes_of(const struct csr &base, struct span list)
{
    bool in_base = (uint64_t)list.ids - (uint64_t)base.neighbours < base.arcs * sizeof *list.ids;
    return in_base ? 0 : heap_block_bytes(list.length * sizeof *list.ids);
}

/* Accepts a zeroed value for a version that is not there. */
static inline __device__ struct list_page *page_if_any(const struct adjacency &graph,
                                                       uint32_t index)
{
    return graph.pages && index < page_count(graph.vertices) ? graph.pages[index] : NULL;
}
