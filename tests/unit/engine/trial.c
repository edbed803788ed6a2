#include "tests/unit/engine/trial.h"

#include "tests/unit/engine/ballast.h"
#include "tests/unit/engine/stopper.h"
#include "tests/unit/engine/subject.h"

#include <stdlib.h>
#include <string.h>

struct graph *graph_of(struct rig *rig, const struct sample *sample)
{
    if (!sample)
        return NULL;
    struct error err = {0};
    struct graph *graph = try_build(rig->stream, sample, &err);
    ck_assert_msg(graph, "%s: %s", sample->name, err.message);
    return graph;
}

void graph_close(struct rig *rig, struct graph *graph)
{
    if (graph)
        rig->ops->graph_free(rig->engine, graph);
}

void *output_array(uint64_t count, size_t size)
{
    size_t bytes = count ? count * size : 1;
    return memset(malloc(bytes), 0xee, bytes);
}

uint32_t large_count(const struct rig *rig)
{
    return rig_is_card(rig) ? 20000003 : 2000003;
}

static uint64_t bytes_in_indexes(const struct graph *graph)
{
    return graph ? indexes_bytes(&graph->indexes) : 0;
}

static void check_at_rest(const struct rig *rig, const struct graph *graph)
{
    ck_assert_uint_eq(rig_used(rig),
                      rig->idle_bytes + (graph ? graph->bytes : 0) + bytes_in_indexes(graph));
}

static void check_bound(int variant, const struct trial *trial)
{
    struct rig rig;
    struct ballast ballast;
    rig_open(&rig, variant);
    ballast_open(&rig, &ballast);
    struct graph *graph = graph_of(&rig, trial->sample);
    uint64_t earlier_bound = UINT64_MAX;
    for (bool made_indexes = true; made_indexes;) {
        struct error err = {0};
        struct engine_memory before = start_measuring(&rig, &ballast);
        uint64_t indexes = bytes_in_indexes(graph), bound = trial->bytes(&rig, graph, trial->input);
        ck_assert_uint_le(bound, earlier_bound);
        ck_assert_msg(trial->attempt(&rig, graph, trial->input, &err), "%s: %s", trial->name,
                      err.message);
        check_growth(&rig, trial->name, before, bound, bytes_in_indexes(graph) - indexes);
        made_indexes = bytes_in_indexes(graph) > indexes;
        earlier_bound = bound;
    }
    graph_close(&rig, graph);
    ballast_close(&rig, &ballast);
    rig_close(&rig);
}

/* Where the stop lands is up to the scheduler; every outcome must be clean. */
static void stop_in_mid_call(struct rig *rig, struct graph *graph, const struct trial *trial,
                             uint64_t at_bytes)
{
    struct error err = {0};
    struct stopper stopper;
    uint64_t indexes = bytes_in_indexes(graph);
    stopper_start(&stopper, &rig->control, at_bytes);
    bool ok = trial->attempt(rig, graph, trial->input, &err);
    stopper_end(&stopper);
    ck_assert_msg(ok || err.kind == ERR_TIMEOUT, "%s: %s", trial->name, err.message);
    ck_assert_uint_eq(control_held(&rig->control), bytes_in_indexes(graph) - indexes);
    check_at_rest(rig, graph);
}

static void check_stops(int variant, const struct trial *trial)
{
    struct rig rig;
    struct error err = {0};
    rig_open(&rig, variant);
    struct graph *graph = graph_of(&rig, trial->sample);
    control_stop(&rig.control, ERR_CANCELLED);
    ck_assert_msg(!trial->attempt(&rig, graph, trial->input, &err), "%s ran on", trial->name);
    ck_assert_int_eq(err.kind, ERR_CANCELLED);
    check_at_rest(&rig, graph);

    uint64_t stops = test_engine_is_slow() ? 2 : 6;
    for (uint64_t stop = 0; stop < stops; stop++)
        stop_in_mid_call(&rig, graph, trial,
                         1 + trial->bytes(&rig, graph, trial->input) * stop / (stops + 1));

    rig.control = (struct control){0};
    ck_assert_msg(trial->attempt(&rig, graph, trial->input, &err), "%s, after stops: %s",
                  trial->name, err.message);
    graph_close(&rig, graph);
    rig_close(&rig);
}

static void check_budgets(int variant, const struct trial *trial)
{
    enum { SMALLEST_BUDGET = 2048, AMPLE_BUDGET = 1 << 30 };
    bool done = false;
    for (uint64_t budget = SMALLEST_BUDGET; !done;
         budget += budget / (test_engine_is_slow() ? 1 : 4)) {
        ck_assert_uint_lt(budget, AMPLE_BUDGET);
        struct rig rig;
        struct error err = {0};
        if (!rig_open_within(&rig, variant, budget))
            continue;
        struct graph *graph = trial->sample ? try_build(rig.stream, trial->sample, &err) : NULL;
        done = (graph || !trial->sample) && trial->attempt(&rig, graph, trial->input, &err);
        ck_assert_msg(done || err.kind == ERR_OUT_OF_MEMORY, "%s: %s", trial->name, err.message);
        check_at_rest(&rig, graph);
        graph_close(&rig, graph);
        rig_close(&rig);
    }
}

void check_trial(int variant, const struct trial *trial)
{
    check_bound(variant, trial);
    if (trial->with_stops)
        check_stops(variant, trial);
    if (trial->with_budgets)
        check_budgets(variant, trial);
}

void check_trials(int variant, trial_bytes *bytes, trial_attempt *attempt, struct sample *samples,
                  int count, const void *inputs, size_t input_size)
{
    for (int i = 0; i < count; i++) {
        struct trial trial = {
            samples[i].name, &samples[i],          (const char *)inputs + i * input_size, bytes,
            attempt,         .with_stops = i == 0, .with_budgets = i == count - 1};
        if (takes_turn(variant, i))
            check_trial(variant, &trial);
        sample_free(&samples[i]);
    }
}
