/* SUM_CLIQUES. A clique is found once, from its last vertex, the root, as a smaller clique within
 * the root's list in the dag. That list is short, so its members' edges make a small matrix of
 * bits, in which an intersection is an AND. */
#pragma once

#include "gpu/match/summation/pass.cuh"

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
    struct dag dag; /* With roles, it has nothing but the roots and their numbers of rows. */
    uint64_t *tile_starts, *band_starts; /* [vertices + 1]; small roots have none of either. */
    uint32_t *band_roots; /* 0, which has no list, where another rank has taken the root over. */
    uint32_t *words;      /* The batch's. */
    uint32_t *squares;    /* The same with both triangles, for pivoting; or NULL. */
    uint32_t *role_rows;  /* [the batch's bands][ROLE_BAND_WORDS]; NULL without roles. */
    struct batch batch;
};

static inline __device__ uint32_t rows_of(const struct matrices &matrices, uint32_t root)
{
    return (uint32_t)(matrices.dag.offsets[root + 1] - matrices.dag.offsets[root]);
}

enum { ROLE_BAND_WORDS = MAX_ROLES + 32 };

/* The first row of each of MAX_ROLES parts, of which the last is always empty. The rows' vertices
 * follow. */
static inline __device__ uint32_t *part_starts(const struct matrices &matrices, uint32_t root)
{
    return matrices.role_rows +
           (matrices.band_starts[root] - matrices.batch.first_item) * ROLE_BAND_WORDS;
}

static inline __device__ uint32_t *matrix_of(const struct matrices &matrices, uint32_t root)
{
    return matrices.words + (matrices.tile_starts[root] - matrices.batch.base) * TILE_WORDS;
}

/* A matrix with both triangles. Each band has a tile for every word. */
struct square {
    uint32_t *tiles;
    uint32_t words;
};

enum { SQUARE_TILES = 2 }; /* Its room, for each tile of the triangle. */

static inline __device__ struct square square_of(const struct matrices &matrices, uint32_t root)
{
    return {matrices.squares + SQUARE_TILES * (matrix_of(matrices, root) - matrices.words),
            (uint32_t)(matrices.band_starts[root + 1] - matrices.band_starts[root])};
}

/* As row_start(). */
static inline __device__ uint32_t *square_row(struct square square, uint32_t row)
{
    return square.tiles + (uint64_t)(row / 32 * square.words) * TILE_WORDS + row % 32;
}

/* A task of the kernels that take a band for each warp. */
enum { WARP_BANDS = 2, TASK_BANDS = WARP_BANDS * BLOCK_WARPS };

struct band {
    uint32_t root, index; /* A root of 0 says that there is no band. */
};

static inline uint64_t band_tasks(const struct batch &batch)
{
    return divide_up(batch.end_item - batch.first_item, TASK_BANDS);
}

/* A root's later bands are longer, so the warps take them in alternating order, for balance. */
static inline __device__ struct band warp_band(const struct matrices &matrices, uint64_t task,
                                               uint32_t turn)
{
    uint32_t warp = threadIdx.x / WARP_THREADS;
    uint64_t band = matrices.batch.first_item + task * TASK_BANDS + turn * BLOCK_WARPS +
                    (turn % 2 ? BLOCK_WARPS - 1 - warp : warp);
    uint32_t root = band < matrices.batch.end_item ? matrices.band_roots[band] : 0;
    return {root, (uint32_t)(band - matrices.band_starts[root])};
}

/* Copies a band that this warp has just made to the square, and mirrors it. */
static __forceinline__ __device__ void mirror_band(const struct matrices &matrices,
                                                   struct band band)
{
    struct square square = square_of(matrices, band.root);
    uint32_t row = band.index * 32 + warp_lane();
    const uint32_t *tiles = matrix_of(matrices, band.root) + row_start(row);
    for (uint32_t word = 0; word <= band.index; word++) {
        uint32_t bits = tiles[word * TILE_WORDS], mirrored = transpose_tile(bits);
        square_row(square, word * 32 + warp_lane())[band.index * TILE_WORDS] = mirrored;
        square_row(square, row)[word * TILE_WORDS] = word < band.index ? bits : bits | mirrored;
    }
}

/* A saved stack starts with its number of frames, which is 0 if the warp has no row. A frame is a
 * limit and then a set. The set holds the members that are joined to every vertex chosen so far,
 * and those below the limit have yet to be tried. */
enum { STACK_HEAD_WORDS = 1 };

struct band_cursor {
    uint32_t root, first_row;
    int rows_left; /* Taken from the top, costliest first. Falls below 0 once all are taken. */
};

/* The warps that search the matrices. They save their stacks when a slice ends. */
struct clique_walkers {
    uint32_t size;
    bool has_parts; /* A clique has one row from each part of a matrix. */
    uint32_t blocks, stack_words, frame_words;
    /* A block draws a ticket for a whole band, but this many costly bands at the start of a batch
     * go in strips of one row for each warp, so that none outlasts the rest of a small batch. */
    uint64_t cut_bands;
    /* For the host: how far the batch has come, and whether the last slice left that unchanged. */
    uint64_t tickets_taken;
    bool is_stalled;
    struct band_cursor *cursors; /* [blocks] */
    uint32_t *stacks;            /* [blocks * warps][stack_words] */
    struct walk_totals *totals;
};

static inline __device__ uint32_t *saved_stack(const struct clique_walkers &walkers, uint64_t warp)
{
    return walkers.stacks + warp * (STACK_HEAD_WORDS + walkers.stack_words);
}

/* The warps that pivot. Between launches their work is in their stacks and in a list of tasks. */
struct clique_pivoters {
    struct clique_sizes sizes;
    uint32_t narrow_candidates, slice_cycles, round_cycles;
    uint32_t frame_stride; /* In heads of frames. */
    uint32_t depth;        /* Of a stack, and also the rows of the table. */
    uint32_t columns;
    uint32_t blocks, task_capacity;
    uint32_t task_count; /* 0 for as long as the batch's roots are being handed out. */
    uint64_t tickets_taken, launches;
    struct frame *stacks, *tasks, *next_tasks;
    uint32_t *frames; /* [blocks * warps]: how many are on each stack. */
    uint128_t *counts;
    struct pivot_totals *totals;
};

enum clique_way { BY_TAILS, BY_WALKING, BY_PIVOTING };

enum { SMALL_TASKS, ROOTS }; /* The pass's portions. */

struct cliques {
    bool has_begun;
    uint32_t small_length;
    struct task_range building, counting; /* The second is for 4-cliques, which have no walkers. */
    struct matrices matrices;
    uint64_t capacity, all_bands;
    struct clique_walkers walkers; /* Either of these is zeroed if no batch can go its way. */
    struct clique_pivoters pivoters;
    enum clique_way way; /* The batch's, once it is built. */
    bool has_pivoted;
    bool is_in_batch;
};

bool cliques_step(struct gpu_stream *stream, struct pass *pass, struct cliques *cliques);
/* For a split: leaves in the pass's portions only what has not been begun. */
void cliques_take_stock(struct gpu_stream *stream, struct pass *pass,
                        const struct cliques *cliques);
/* After the split: strikes out the roots that have gone to given[STAGE_PORTIONS]. */
void cliques_give_up(struct gpu_stream *stream, const struct cliques *cliques,
                     const struct portion *given);
/* The last resort: some of the work under a root. Its root is 0 if there is none to spare. */
struct clique_subset cliques_split_off(struct gpu_stream *stream, const struct cliques *cliques);
uint64_t cliques_bytes(const struct gpu_engine *engine, const struct graph *graph,
                       struct summation_query query, uint64_t spare_bytes);

/* small_cliques.cu: the roots whose lists have at most `length` members, which is at most 32. */
uint32_t small_cliques_length(const struct tuning *tuning, const struct summation_query *query);
uint64_t small_cliques_tasks(const struct dag *dag);
uint64_t small_cliques_slice(struct gpu_stream *stream, struct pass *pass, uint32_t length);

/* clique_matrices.cu and four_cliques.cu: a slice of band_tasks(). */
void matrices_slice(struct gpu_stream *stream, const struct matrices *matrices,
                    const struct hub_rows *hubs, struct task_range *tasks);
uint64_t four_cliques_slice(struct gpu_stream *stream, const struct matrices *matrices,
                            bool has_parts, struct task_range *tasks);

/* role_matrices.cu: the roots whose vertices have at least so many members, a batch's rows, and a
 * slice of band_tasks(). */
struct dag role_roots(struct gpu_stream *stream, struct arrays *arrays,
                      const struct role_graph *graph, uint32_t least_length);
void role_rows_list(struct gpu_stream *stream, const struct matrices *matrices,
                    const struct role_graph *graph);
void role_matrices_slice(struct gpu_stream *stream, const struct matrices *matrices,
                         const struct role_graph *graph, struct task_range *tasks);

/* clique_walk.cu: larger cliques. */
uint64_t walkers_bytes(const struct gpu_engine *engine, uint32_t size, uint32_t longest,
                       uint64_t spare_bytes);
struct clique_walkers walkers_new(struct gpu_stream *stream, struct pass *pass, uint32_t size,
                                  uint32_t longest, uint64_t bands);
uint64_t walkers_bands_begun(const struct clique_walkers *walkers);
void walkers_reset(struct gpu_stream *stream, struct clique_walkers *walkers);
/* One slice of the batch. Returns the fraction of it that has been handed out, and 1 only at its
 * end.
 */
double walkers_slice(struct gpu_stream *stream, const struct matrices *matrices,
                     struct clique_walkers *walkers, struct count *total);

/* clique_pivots.cu: the same by pivoting. Collecting adds to the pass's table, or else its sum. */
uint64_t pivoters_bytes(const struct gpu_engine *engine, struct clique_sizes sizes,
                        uint32_t longest, uint64_t spare_bytes);
struct clique_pivoters pivoters_new(struct gpu_stream *stream, struct pass *pass, uint32_t longest);
uint64_t pivoters_bands_begun(const struct clique_pivoters *pivoters);
void pivoters_reset(struct gpu_stream *stream, struct clique_pivoters *pivoters,
                    const struct clique_subset *subset);
double pivoters_slice(struct gpu_stream *stream, const struct matrices *matrices,
                      struct clique_pivoters *pivoters);
struct clique_subset pivoters_split_off(struct gpu_stream *stream, const struct matrices *matrices,
                                        const struct clique_pivoters *pivoters);
void pivoters_collect(struct gpu_stream *stream, const struct pass *pass,
                      const struct clique_pivoters *pivoters);
/* On the host, for free(). */
struct leaf_table *leaves_new(struct gpu_stream *stream, struct clique_sizes sizes,
                              uint32_t longest);

/* clique_estimates.cu: for a batch that has been built, while the pivoters are idle. */
uint64_t estimates_bytes(uint64_t bands);
bool pivoting_is_faster(struct gpu_stream *stream, struct arrays *arrays,
                        const struct matrices *matrices, const struct clique_pivoters *pivoters);

/* clique_subsets.cu */
/* Takes one frame's untried members from the warp that has the most work left. The root is 0 if
 * there are none, or if the walk is not stalled. */
struct clique_subset subset_split_off(struct gpu_stream *stream,
                                      const struct clique_walkers *walkers);
/* Clears all other members from the root's matrix, which must be the only one of its batch. */
void subset_mask(struct gpu_stream *stream, const struct matrices *matrices,
                 const struct clique_subset *subset);
