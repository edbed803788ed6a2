/* SUM_CLIQUES. A clique is found once, from its last vertex, the root, as a smaller clique within
 * the root's list in the dag. That list is short, so its members' edges make a small matrix of
 * bits, in which an intersection is an AND. */
#pragma once

#include "gpu/match/census/pass.cuh"

/* Row r of a root's matrix has a bit for each earlier member that the r-th is joined to. The lower
 * triangle is kept in tiles: a word from each of 32 rows, one for each lane of a warp. A band is
 * the tiles of 32 rows. */
enum { TILE_WORDS = 32 };

static inline __host__ __device__ uint64_t tiles_before_band(uint64_t band)
{
    return band * (band + 1) / 2;
}

/* The row's first word. Its next is TILE_WORDS further on. */
static inline __device__ uint64_t row_start(uint32_t row)
{
    return tiles_before_band(row / 32) * TILE_WORDS + row % 32;
}

struct matrices {
    struct dag dag;
    uint64_t *tile_starts, *band_starts; /* [vertices + 1]; small roots have none of either. */
    uint32_t *band_roots;
    uint32_t *words; /* The batch's. */
    struct batch batch;
};

static inline __device__ uint32_t *matrix_of(const struct matrices &matrices, uint32_t root)
{
    return matrices.words + (matrices.tile_starts[root] - matrices.batch.base) * TILE_WORDS;
}

/* The warps that search the matrices. They save their stacks when a slice ends. */
struct clique_walkers {
    uint32_t size;
    uint32_t blocks, stack_words, frame_words;
    struct band_cursor *cursors; /* [blocks] */
    uint32_t *stacks;            /* [blocks * warps][stack_words] */
    struct walk_totals *totals;
};

struct cliques {
    bool has_begun;
    uint32_t small_length;
    struct task_range small, building;
    struct matrices matrices;
    uint64_t capacity, all_bands;
    struct clique_walkers walkers;
    bool is_walking;
};

bool cliques_step(struct gpu_lane *lane, struct pass *pass, struct cliques *cliques);
uint64_t cliques_bytes(const struct gpu_engine *engine, const struct graph *graph, uint32_t size,
                       uint64_t spare_bytes);

/* small_cliques.cu: the roots whose lists have at most `length` members, which is at most 32. */
uint32_t small_cliques_length(const struct tuning *tuning, uint32_t size);
uint64_t small_cliques_tasks(const struct dag *dag);
uint64_t small_cliques_slice(struct gpu_lane *lane, const struct dag *dag, uint32_t size,
                             uint32_t length, struct task_range *tasks);

/* clique_walk.cu */
uint64_t walkers_bytes(const struct gpu_engine *engine, uint32_t size, uint32_t longest,
                       uint64_t spare_bytes);
struct clique_walkers walkers_new(struct gpu_lane *lane, struct pass *pass, uint64_t bands);
void walkers_reset(struct gpu_lane *lane, const struct clique_walkers *walkers);
/* One slice of the batch. Returns the share of it that has been handed out, and 1 only at its end.
 */
double walkers_slice(struct gpu_lane *lane, const struct matrices *matrices,
                     const struct clique_walkers *walkers, struct count *total);
