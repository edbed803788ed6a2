/* The indexes that matching reads. All use the numbering of the dag by degree, in which the
 * hubs come first. */
#pragma once

#include "gpu/triangles/dag.cuh"

extern "C" {
#include "jobs/match/search.h"
}

enum { ARC_OUT = 1, ARC_IN = 2 };

/* A merge steps through both lists; a search pays a logarithm for each item of the shorter. */
enum { MERGE_STEPS_PER_SEARCH = 8 };

/* Kernels read ids in aligned sectors, so an array of them has a sector to spare at its end. */
enum { SECTOR_IDS = 8 };

/* Every vertex's neighbours in either direction, sorted. */
struct ordered_csr {
    const uint64_t *offsets;    /* [vertices + 1] */
    const uint32_t *neighbours; /* [2 * edges] */
    const uint8_t *directions;  /* Beside those, as seen from the list's vertex; NULL if none. */
    const uint32_t *number_of;  /* [vertices], by the graph's own numbers. */
    const uint32_t *vertex_at;  /* The dag's. Indexes are only ever freed together. */
    uint32_t vertices;
};

static inline __device__ struct span all_neighbours(const struct ordered_csr &csr, uint32_t vertex)
{
    uint64_t start = csr.offsets[vertex];
    return {csr.neighbours + start, (uint32_t)(csr.offsets[vertex + 1] - start)};
}

static inline __device__ uint32_t degree_of(const struct ordered_csr &csr, uint32_t vertex)
{
    return all_neighbours(csr, vertex).length;
}

/* The first vertices' lists again as rows of bits, where a lookup is one load. */
struct hub_rows {
    const uint32_t *words; /* [count][row_words] */
    uint32_t count, row_words;
};

/* In the same memory, a few rows can span all the vertices or many rows can span just the hubs. */
enum hub_span { ALL_VERTICES, HUBS_ONLY };

/* Rows that span just the hubs are at most this many, so that 32 bits number all their words. */
enum { LARGEST_HUB_MATRIX = 1 << 18 };

struct ordered_labels {
    const uint32_t *of_vertex;
    const uint64_t *starts;  /* [labels + 1] */
    const uint32_t *members; /* Each label's vertices, sorted. */
};

/* Those that a query does not need are left zeroed, and so are all from one that fails on. */
struct match_indexes {
    struct dag dag;
    struct ordered_csr csr;
    struct hub_rows hubs;
    struct ordered_labels labels;
};

/* Of those that the query needs and the graph lacks. */
struct index_cost match_indexes_cost(const struct tuning *tuning, const struct graph *graph,
                                     const struct match_query *query);
struct match_indexes match_indexes_get(struct gpu_stream *stream, struct graph *graph,
                                       const struct match_query *query);
