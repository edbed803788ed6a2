/* The work of the stages of a census (jobs/match/staging.h). */
#pragma once

#include "gpu/match/census/cliques.cuh"
#include "gpu/match/census/pentagons.cuh"
#include "gpu/match/census/squares.cuh"
#include "gpu/match/triads/triads.cuh"

struct census {
    struct triangle_run *triangles;
    struct census_staging staging;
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
uint64_t census_bytes(struct gpu_engine *engine, struct graph *graph,
                      const struct match_query *query);

/* `census` starts zeroed. Whatever happens, census_free() must follow. It has no work
 * until it takes a piece. */
void census_begin(struct gpu_stream *stream, struct census *census, struct graph *graph,
                  const struct match_query *query, const struct match_indexes &indexes);
uint64_t census_fingerprint(struct gpu_stream *stream, const struct census *census);
void census_take(struct census *census, const struct job_piece *piece);
/* `piece` starts zeroed, and stays so if there is nothing to spare. */
void census_split(struct gpu_stream *stream, struct census *census, struct job_piece *piece);
void census_step(struct gpu_stream *stream, struct census *census, struct match_run *run);
void census_free(struct gpu_stream *stream, struct census *census);
