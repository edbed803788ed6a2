/* PageRank's iterations. They are queued several at a time: the card itself sees convergence, and
 * the launches after that do nothing. */
#pragma once

#include "gpu/pagerank/weights.cuh"

/* In device memory, and zeroed at first. */
struct iteration_state {
    double lost, residual;
    uint32_t iterations, has_converged, blocks_finished, tasks_taken;
};

struct block_sums {
    double lost, residual;
};

/* The vertices whose scores this engine works out, and their pieces in each tile. */
struct own_rows {
    uint32_t first, end;
    uint64_t first_piece[MAX_SOURCE_TILES + 1], end_piece[MAX_SOURCE_TILES + 1];
};

/* Arrays are by the pull CSR's vertex numbers. Those of type void hold floats or doubles. */
struct iteration {
    struct pull_csr pull;
    struct own_rows own;
    struct pull_weights weights;              /* `probabilities` is NULL without weights. */
    const double *personalization, *dangling; /* NULL for uniform. */
    double damping, tolerance;
    bool is_double;
    uint32_t near_contributions; /* How many of the first vertices' are kept in shared memory. */
    uint32_t staged_arcs;        /* After those, room for so many for each warp. */
    uint32_t piece_spacing;      /* One thread in so many brings a piece to a task. */
    uint32_t blocks;

    void *scores;
    void *contributions[2]; /* Score over out-degree: the last iteration's and this one's. */
    double *piece_sums;
    struct block_sums *block_sums;
    struct iteration_state *state;
};

uint32_t iteration_blocks(const struct gpu_engine *engine, uint32_t vertices);
/* Sets what follows from the CSR, the precision and the card: near_contributions to blocks. */
void iteration_arrange(const struct gpu_engine *engine, struct iteration *iteration);

/* `start` is NULL for uniform scores. */
void iteration_start(struct gpu_stream *stream, const struct iteration *iteration,
                     const double *start);
/* `done` is the number of iterations queued before. */
void iteration_queue(struct gpu_stream *stream, const struct iteration *iteration, uint32_t done);
/* Goes on from `state`, and from scores that other ranks have had a part in. */
void iteration_adopt(struct gpu_stream *stream, const struct iteration *iteration,
                     struct iteration_state state);
