/* The work of a decomposition's stages (jobs/match/evaluation.h). */
#pragma once

#include "cpu/match/decompose/counter.h"
#include "cpu/match/tally.h"
#include "cpu/runtime/workers.h"
#include "jobs/match/inner.h"

struct decomposer {
    struct evaluation evaluation;
    struct workbench bench;
    struct core_counter *counters;
    struct workers workers;
    uint32_t burst_steps;
    struct inner_count inner, rival;
    bool is_in_core;
    uint64_t tickets; /* Of the core's tasks, in this round. Workers share it. */
    struct arrays arrays;
};

/* Indexes included. Never blocks. */
uint64_t decomposer_bytes(const struct cpu_tuning *tuning, const struct cpu_graph *graph,
                          const struct match_query *query);

/* `decomposer` starts zeroed, and has a plan afterwards if that is the better way. Whatever
 * happens, decomposer_free() must follow. */
void decomposer_begin(struct call *call, struct decomposer *decomposer, struct cpu_graph *graph,
                      const struct match_query *query);
bool decomposer_slice(struct stream *stream, struct call *call, struct decomposer *decomposer,
                      const struct vertex_tally *tally, struct match_run *run);
void decomposer_free(struct stream *stream, struct call *call, struct decomposer *decomposer);
