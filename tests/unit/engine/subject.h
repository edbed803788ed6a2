/* A graph on an engine, with the checks of matching jobs on it. */
#pragma once

#include "tests/unit/engine/dense.h"
#include "tests/unit/engine/rig.h"
#include "tests/unit/engine/shapes.h"
#include "tests/unit/jobs.h"

struct subject {
    char name[sizeof((struct sample *)0)->name];
    struct rig *rig;
    struct graph *graph;
    struct dense dense;   /* Zeroed for a graph too large for brute force. */
    struct labels labels; /* Zeroed unless subject_label() has been called. */
};

/* Takes the sample over. */
struct subject subject_open(struct rig *rig, struct sample sample);
/* Gives `count` labels of uneven frequency to all but a few vertices. Before any job. */
void subject_label(struct subject *subject, uint32_t count, uint64_t seed);
void subject_close(struct subject *subject);

/* Whether a variant runs the case with this index: each runs all, unless the engine is slow. */
bool takes_turn(int variant, int index);
/* A `spare_bytes` with which small graphs need no chunks. */
uint64_t ample_bytes(void);

enum way { BY_ANY_MEANS, BY_SEARCH, BY_LISTING, BY_DECOMPOSITION };

struct match_plan plan_of(const struct subject *subject, const struct pattern *pattern,
                          enum way way);
/* A plan for any sums, whether or not a formula combines them. */
struct match_plan summation_plan(const struct subject *subject, struct summation_query summation);
struct match_query query_of(const struct subject *subject, const struct match_plan *plan,
                            uint64_t spare_bytes);

/* These return false when the engine reports an error, and fail the test when it breaks a rule. */
bool try_slice(struct stream *stream, struct match_run *run, struct match_rows *rows,
               struct error *err);
/* A whole count or summation. `result` is a copy of the finished run. */
bool try_match(const struct subject *subject, const struct match_query *query,
               struct match_run *result, struct error *err);
bool try_count(const struct subject *subject, const struct pattern *pattern, enum way way,
               uint64_t spare_bytes, struct count *subgraphs, struct error *err);

/* The rest fail the test on an error too. */
struct match_run *start_match(const struct subject *subject, const struct match_query *query);
struct count count_subgraphs(const struct subject *subject, const struct pattern *pattern,
                             enum way way, uint64_t spare_bytes);
void check_count(const struct subject *subject, const struct pattern *pattern, enum way way,
                 uint64_t spare_bytes, struct count expected);

/* These need the dense index. */
uint64_t expected_subgraphs(const struct subject *subject, const struct pattern *pattern);
/* Takes `capacity` rows at a time. Every row must be a match, and no two the same subgraph. */
void check_listing(const struct subject *subject, const struct pattern *pattern,
                   uint64_t spare_bytes, uint64_t capacity, uint64_t subgraphs);
/* Likewise, but abandons the listing once it has `wanted` rows. */
void check_first_rows(const struct subject *subject, const struct pattern *pattern,
                      uint64_t spare_bytes, uint64_t wanted);
/* Counts by any means and by search, and lists; with ample memory and with none to spare. */
void check_every_way(const struct subject *subject, const struct pattern *pattern,
                     uint64_t subgraphs);
void check_summation(const struct subject *subject, struct summation_query summation,
                     uint64_t spare_bytes);

struct count_text {
    char text[COUNT_DIGITS + 1];
};
struct count_text count_text(struct count count);
