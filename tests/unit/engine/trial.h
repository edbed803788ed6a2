/* What every kind of job owes its caller besides the answer: memory within its bound, and all of it
 * back after a stop or a refusal. */
#pragma once

#include "tests/unit/engine/rig.h"

struct trial {
    const char *name;
    const struct sample *sample; /* The job's graph; NULL if it has none. */
    const void *input;
    uint64_t (*bytes)(struct rig *rig, struct graph *graph, const void *input);
    /* False when the engine reports an error that the input does not call for. A wrong answer fails
     * the test. */
    bool (*attempt)(struct rig *rig, struct graph *graph, const void *input, struct error *err);
    bool with_stops, with_budgets; /* These checks run the job many times, so they are optional. */
};

/* Opens engines of its own. */
void check_trial(int variant, const struct trial *trial);

/* One kind of job on several graphs, each with an input of its own. */
struct trial_series {
    struct trial common; /* Only its functions are read. */
    struct sample *samples;
    const void *inputs; /* An array, like `samples`. */
    size_t input_size;
    int count;
};

/* Tries the first sample with stops and the last with budgets, and frees them all. */
void check_trial_series(int variant, struct trial_series series);

/* Fails the test on an error. Gives NULL for NULL. */
struct graph *graph_of(struct rig *rig, const struct sample *sample);
/* Accepts NULL. */
void graph_close(struct rig *rig, struct graph *graph);

/* For an engine to fill: exactly sized, so that ASan sees an item too many, and full of rubbish, so
 * that we see one too few. */
void *output_array(uint64_t count, size_t size);

/* The size of a large case on this engine, which must not be slow. */
uint32_t large_count(const struct rig *rig);
