/* A version of a graph on an engine beside its model, and the checks of an update. Unless noted,
 * these fail the test on an error too. */
#pragma once

#include "tests/unit/engine/batch.h"
#include "tests/unit/engine/rig.h"

struct version {
    struct graph *graph;
    struct sample model;
};

/* Both take the sample over. The second arrives at it by a few small updates, which add vertices,
 * insert and delete; the sample needs three vertices or more. */
struct version version_build(struct rig *rig, struct sample sample);
struct version version_reach(struct rig *rig, struct sample sample, uint64_t seed);
void version_close(struct engine *engine, struct version *version);

/* The graph's sizes and edges are the model's. */
void check_version(struct stream *stream, const struct version *version);

struct update_cost batch_cost(struct engine *engine, struct graph *graph,
                              const struct batch *batch);

struct attempt {
    uint64_t allowed_bytes; /* 0 for the most that the batch can need. */
    uint64_t needed_bytes;
    struct error err;
};

/* False when the engine reports an error. A wrong count or graph fails the test. */
bool try_update(struct stream *stream, const struct version *old, const struct batch *batch,
                struct attempt *attempt, struct version *next);

/* Both take the batch over. The second closes the old version. */
struct version version_after(struct rig *rig, const struct version *old, struct batch batch);
void version_advance(struct rig *rig, struct version *version, struct batch batch);

/* The memory in use, its blocks and the heap are all as they were. */
void check_all_returned(struct rig *rig, struct engine_memory start);
