/* The work of the stages of a summation (jobs/match/staging.h). */
#pragma once

#include "gpu/match/summation/cliques.cuh"
#include "gpu/match/summation/pentagons.cuh"
#include "gpu/match/summation/squares.cuh"
#include "gpu/match/triads/triads.cuh"

struct summation {
    struct triangle_run *triangles;
    struct summation_staging staging;
    struct pass pass;
    struct arrays arrays;     /* Those that outlast a pass. */
    struct arc_visits triads; /* Zeroed unless the query is a triangle with roles. */
    union {
        struct cliques cliques;
        struct squares_view squares;
        struct pentagons pentagons;
    } state;
};

/* Beyond the indexes. */
uint64_t summation_bytes(struct gpu_engine *engine, struct graph *graph,
                         const struct match_query *query);

/* `summation` starts zeroed. Whatever happens, summation_free() must follow. It has no work
 * until it takes a piece. */
void summation_begin(struct gpu_stream *stream, struct summation *summation, struct graph *graph,
                     const struct match_query *query, const struct match_indexes &indexes);
uint64_t summation_fingerprint(struct gpu_stream *stream, const struct summation *summation);
void summation_take(struct summation *summation, const struct job_piece *piece);
/* `piece` starts zeroed, and stays so if there is nothing to spare. */
void summation_split(struct gpu_stream *stream, struct summation *summation,
                     struct job_piece *piece);
void summation_step(struct gpu_stream *stream, struct summation *summation, struct match_run *run);
void summation_free(struct gpu_stream *stream, struct summation *summation);
