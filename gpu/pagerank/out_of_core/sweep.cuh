/* The kernels of an iteration of PageRank on an out-of-core graph. */
#pragma once

#include "gpu/pagerank/out_of_core/feed.cuh"

struct sweep_totals {
    double lost, residual;
};

/* Arrays are by vertex. Those of type void hold floats or doubles. */
struct sweep {
    uint32_t vertices, piece_arcs;
    bool is_double;
    double damping;
    const double *personalization, *dangling; /* NULL for uniform. */
    const uint32_t *out_degrees;

    void *scores, *new_scores;
    void *contributions; /* A score divided by the out-degree. */

    double *piece_sums;          /* One for each piece_arcs of a block's arcs. */
    double *carried;             /* The sum so far of a row that goes on in the next block. */
    struct sweep_totals *totals; /* [1 + SWEEP_PARTS]: of the last sweep_finish(), then scratch. */
};

/* The same on every card, so that ranks round their totals alike and stop together. */
enum { SWEEP_PARTS = 1024 };

/* Sets the new scores to `start`, or uniform ones if that is NULL. */
void sweep_start(struct gpu_stream *stream, const struct sweep &sweep, const double *start);
/* Sets the new scores of the rows that end in the block. Blocks must come in order. */
void sweep_block(struct gpu_stream *stream, const struct sweep &sweep,
                 const struct pull_block &block);
/* Once all vertices have new scores, makes those the scores. Waits, and returns the residual. */
double sweep_finish(struct gpu_stream *stream, const struct sweep &sweep);
