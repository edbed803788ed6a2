/* What the passes of a census have in common. A pass works out one sum or several. Its step
 * function is called with a zeroed state at first, and again until it returns true. */
#pragma once

#include "gpu/match/lists.cuh"
#include "gpu/match/wide.cuh"
#include "gpu/slice.cuh"

struct pass {
    struct dag dag;
    struct ranked_lists lists; /* Zeroed unless census_needs_lists(). */
    struct hub_rows hubs;      /* Spanning the hubs only, and zeroed unless cliques are counted. */
    const uint32_t *edge_triangles; /* By the dag's edges; NULL unless a sum needs them. */
    struct census_query query;
    uint64_t spare_bytes;

    int sum;              /* The one that this pass is for, or the first of several. */
    struct count *sums;   /* All of the census's. */
    struct arrays arrays; /* Freed after each pass. */
    double progress;
};

/* Vertices whose scratch, laid end to end, fits in one buffer. */
struct batch {
    uint32_t first, end;
    uint64_t base, size;           /* Of their stretch of the scratch. */
    uint64_t first_item, end_item; /* Of their work. */
};

/* The longest batch from `first` on. Vertex v's scratch begins at starts[v] and its work at
 * item_starts[v]. `capacity` must hold any one vertex's. */
struct batch batch_from(struct gpu_lane *lane, uint32_t first, uint32_t vertices,
                        const uint64_t *starts, const uint64_t *item_starts, uint64_t capacity);
