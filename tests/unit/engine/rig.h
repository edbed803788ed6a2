/* An engine with one stream, and the checks of its answers against an oracle. */
#pragma once

#include "tests/unit/engine/open/open.h"
#include "tests/unit/engine/oracle.h"
#include "tests/unit/jobs.h"
#include "tests/unit/suite.h"

struct rig {
    struct engine *engine;
    const struct engine_ops *ops;
    struct stream *stream;
    struct control control;
    uint64_t idle_bytes; /* In use with the stream open and nothing else. */
    int turn;            /* Where check_queries() goes on. */
};

void rig_open(struct rig *rig, int variant);
/* False, with nothing left open, if the budget has no room for a stream. */
bool rig_open_within(struct rig *rig, int variant, uint64_t budget);
/* Likewise, and takes the engine over. */
bool rig_open_on(struct rig *rig, struct engine *engine);
/* Checks that all memory has come back. */
void rig_close(struct rig *rig);
uint64_t rig_used(const struct rig *rig);
/* On a card or on the emulator. */
bool rig_is_gpu(const struct rig *rig);
/* Whether every query is cheap even on millions of edges. */
bool rig_is_card(const struct rig *rig);

/* Adds `test` once for each variant of the engine, which it gets as `_i`. */
void add_for_each_variant(TCase *tests, const TTest *test);

enum { STRATEGIES = 3, FORCED_QUERIES = 18, ALL_QUERIES = 36 };

/* The first FORCED_QUERIES have nothing AUTO, and any three of them in a row differ in strategy. */
struct triangle_query nth_query(int index);

struct label {
    char text[192];
};
struct label label_of(const struct oracle *oracle, struct triangle_query query);

/* Rows of a table; `count` is cut to what the table has from `first` on. */
struct window {
    uint64_t first, count;
};
#define WHOLE_TABLE ((struct window){0, UINT64_MAX})

/* These return false or NULL when the engine reports an error, and fail the test when it gives a
 * wrong answer. */
struct graph *try_build(struct stream *stream, const struct sample *sample, struct error *err);
bool try_units(struct stream *stream, struct triangle_run *run, uint64_t next, uint64_t end,
               struct error *err);
/* For a run whose units are all done: checks the total and the rows. */
bool try_results(struct stream *stream, struct triangle_run *run, const struct oracle *oracle,
                 struct window window, struct error *err);
bool try_query(struct stream *stream, struct graph *graph, const struct oracle *oracle,
               struct triangle_query query, struct window window, struct error *err);

/* These fail the test on an error too. */
void check_facts(const struct graph *graph, const struct oracle *oracle);
struct graph *build_checked(struct rig *rig, const struct sample *sample,
                            const struct oracle *oracle);
void check_query(struct rig *rig, struct graph *graph, const struct oracle *oracle,
                 struct triangle_query query, struct window window);
/* Runs ALL_QUERIES, or else the next `queries` of the forced ones in rotation. */
void check_queries(struct rig *rig, struct graph *graph, const struct oracle *oracle, int queries);
/* Builds the sample, runs check_queries() and frees both graph and sample. */
void check_sample(struct rig *rig, struct sample sample, int queries);
