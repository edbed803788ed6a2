/* What the passes of a summation have in common. A pass does the work of one stage. Its step
 * function is called with a zeroed state at first, and again until it returns true. */
#pragma once

#include "gpu/match/portion.cuh"
#include "gpu/match/summation/clique_roles.cuh"
#include "gpu/match/wide.cuh"

extern "C" {
#include "jobs/cliques/leaves.h"
#include "jobs/match/staging.h"
}

/* Cliques that were split off from under one root: those of `size` vertices, counting the root,
 * among some members of its list. With a `size` of 0 it is a frame of the pivoting. */
enum { SUBSET_WORDS = 64 };

struct clique_subset {
    uint32_t root, size; /* A root of 0, which has no list, says that there is no subset. */
    uint32_t held, pivots;
    uint32_t members[SUBSET_WORDS];
};

struct pass {
    struct dag dag;
    struct ordered_csr csr;  /* Zeroed unless a sum needs it. */
    struct hub_rows hubs;    /* Spanning the hubs only, and zeroed unless cliques are counted. */
    struct role_graph roles; /* Zeroed unless the query has roles. */
    const uint32_t *edge_triangles; /* By the dag's edges; NULL unless a sum needs them. */
    struct summation_query query;
    uint64_t spare_bytes;
    bool is_distributed;
    struct leaf_table *leaves; /* On the host; NULL unless cliques of every size are counted. */

    int sum;                  /* The one that this pass is for, or the first of several. */
    struct count *sums;       /* All of the summation's. */
    struct arrays arrays;     /* Freed after each pass. */
    struct portion *portions; /* [STAGE_PORTIONS]; its first step counts their items. */
    struct clique_subset subset;
    double progress;
};

struct vertex_run {
    uint32_t first, end;
};

/* The v for which starts[v] is in [low, high). Waits. */
struct vertex_run vertices_starting_in(struct gpu_stream *stream, const uint64_t *starts,
                                       uint32_t vertices, uint64_t low, uint64_t high);

/* Vertices whose scratch, laid end to end, fits in one buffer. */
struct batch {
    uint32_t first, end;
    uint64_t base, size;           /* Of their stretch of the scratch. */
    uint64_t first_item, end_item; /* Of their work. */
};

/* The longest batch from `first` on. Vertex v's scratch begins at starts[v] and its work at
 * item_starts[v]. `capacity` must hold any one vertex's. */
struct batch batch_from(struct gpu_stream *stream, uint32_t first, uint32_t vertices,
                        const uint64_t *starts, const uint64_t *item_starts, uint64_t capacity);
