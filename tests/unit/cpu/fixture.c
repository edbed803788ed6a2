#include "tests/unit/cpu/fixture.h"

struct cpu_tuning crowded_tuning(void)
{
    struct cpu_tuning tuning = cpu_default_tuning();
    tuning.threads = 3;
    tuning.grain = 16;
    tuning.unit_edges = 16;
    return tuning;
}

void fixture_open(struct fixture *fixture, struct cpu_tuning tuning, uint64_t budget)
{
    *fixture = (struct fixture){0};
    fixture->engine = cpu_engine_open_tuned(budget, &tuning, &fixture->err);
    ck_assert_ptr_nonnull(fixture->engine);
    fixture->lane = fixture->engine->ops->lane_open(fixture->engine, &fixture->err);
    ck_assert_ptr_nonnull(fixture->lane);
    fixture->lane->control = &fixture->control;
    fixture->call = call_on(fixture->lane, &fixture->err);
}

void fixture_close(struct fixture *fixture)
{
    const struct engine_ops *ops = fixture->engine->ops;
    ck_assert_uint_eq(ops->memory(fixture->engine).used, 0);
    ck_assert_uint_eq(ops->memory(fixture->engine).blocks, 0);
    ops->lane_close(fixture->lane);
    ops->close(fixture->engine);
}
