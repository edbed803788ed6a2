/* What every kind of job owes its caller besides the answer: memory within its bound, and all of it
 * back after a stop or a refusal. */
#pragma once

#include "tests/unit/engine/rig.h"

typedef uint64_t trial_bytes(struct rig *rig, struct graph *graph, const void *input);
/* False when the engine reports an error that the input does not call for. A wrong answer fails the
 * test. */
typedef bool trial_attempt(struct rig *rig, struct graph *graph, const void *input,
                           struct error *err);

struct trial {
    const char *name;
    const struct sample *sample; /* The job's graph; NULL if it has none. */
    const void *input;
    trial_bytes *bytes;
    trial_attempt *attempt;
    bool with_stops, with_budgets; /* These checks run the job many times, so they are optional. */
};

/* Opens engines of its own. */
void check_trial(int variant, const struct trial *trial);

/* One kind of job on `count` samples, each with its own item of `inputs`. Tries the first with
 * stops and the last with budgets, and frees all the samples. */
void check_trials(int variant, trial_bytes *bytes, trial_attempt *attempt, struct sample *samples,
                  int count, const void *inputs, size_t input_size);

/* Fails the test on an error. Gives NULL for NULL. */
struct graph *graph_of(struct rig *rig, const struct sample *sample);
/* Accepts NULL. */
void graph_close(struct rig *rig, struct graph *graph);

/* For an engine to fill: exactly sized, so that ASan sees an item too many, and full of rubbish, so
 * that we see one too few. */
void *output_array(uint64_t count, size_t size);

/* The size of a large case on this engine, which must not be slow. */
uint32_t large_count(const struct rig *rig);
