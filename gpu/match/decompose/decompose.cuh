/* The work of a decomposition's stages (jobs/match/evaluation.h). */
#pragma once

#include "gpu/match/decompose/cores.cuh"
#include "gpu/match/tally.cuh"

extern "C" {
#include "jobs/match/inner.h"
}

struct decomposer {
    struct evaluation evaluation;
    struct workbench bench;
    struct core_programs programs;
    struct core_teams teams;
    struct inner_count inner, rival;
    struct run *triangles;
    bool is_in_core;
    struct arrays arrays;
};

/* `decomposer` starts zeroed, and has a plan afterwards if that is the better way. Whatever
 * happens, decomposer_free() must follow. */
void decomposer_begin(struct gpu_stream *stream, struct decomposer *decomposer, struct graph *graph,
                      const struct match_query *query, const struct match_indexes &indexes);
uint64_t decomposer_fingerprint(struct gpu_stream *stream, const struct decomposer *decomposer);
void decomposer_step(struct gpu_stream *stream, struct decomposer *decomposer,
                     const struct vertex_tally *tally, struct match_run *run);
void decomposer_free(struct gpu_stream *stream, struct decomposer *decomposer);
