#include "tests/unit/engine/ballast.h"

#include <inttypes.h>

void ballast_open(struct rig *rig, struct ballast *ballast)
{
    struct error err = {0};
    struct sample sample = sample_ring(3000, 1);
    *ballast = (struct ballast){.graph = try_build(rig->stream, &sample, &err)};
    ck_assert_msg(ballast->graph, "%s", err.message);
    sample_free(&sample);
}

void ballast_close(struct rig *rig, struct ballast *ballast)
{
    while (ballast->count)
        triangles_free(rig->stream, ballast->runs[--ballast->count]);
    rig->ops->graph_free(rig->engine, ballast->graph);
}

struct engine_memory start_measuring(struct rig *rig, struct ballast *ballast)
{
    const struct triangle_query query = {
        .strategy = STRATEGY_ONE_PHASE, .orientation = ORIENT_ID, .per = PER_VERTEX};
    struct engine_memory memory = rig->ops->memory(rig->engine);
    while (memory.used < memory.peak && ballast->count < BALLAST_RUNS) {
        struct error err = {0};
        struct triangle_run *run = triangles_prepare(rig->stream, ballast->graph, &query, &err);
        ck_assert_msg(run, "%s", err.message);
        ballast->runs[ballast->count++] = run;
        memory = rig->ops->memory(rig->engine);
    }
    rig->control = (struct control){0};
    return memory;
}

void check_growth(struct rig *rig, const char *what, struct engine_memory before, uint64_t bound,
                  uint64_t kept)
{
    struct engine_memory after = rig->ops->memory(rig->engine);
    ck_assert_msg(after.peak == before.peak || after.peak - before.used <= bound,
                  "%s took %" PRIu64 " bytes, over its bound of %" PRIu64, what,
                  after.peak - before.used, bound);
    ck_assert_msg(after.used - before.used == kept, "%s left %" PRIu64 " bytes, not %" PRIu64, what,
                  after.used - before.used, kept);
    ck_assert_uint_le(kept, bound);
    ck_assert_uint_eq(control_held(&rig->control), kept);
    ck_assert_uint_ge(after.peak, after.used);
    ck_assert_uint_ge(after.reserved, after.used);
}

void drop_indexes(struct rig *rig, struct graph *graph)
{
    struct index *chain = NULL;
    indexes_detach(&graph->indexes, &chain);
    indexes_free_chain(chain, rig->engine);
}
