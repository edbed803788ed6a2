/* Measures what a call adds to an engine's memory. */
#pragma once

#include "tests/unit/engine/rig.h"

/* `peak` never falls, so an earlier call's peak would hide a later call's. Runs that are prepared
 * and left waiting lift `used` up to it. */
enum { BALLAST_RUNS = 2048 };

struct ballast {
    struct graph *graph;
    struct triangle_run *runs[BALLAST_RUNS];
    int count;
};

void ballast_open(struct rig *rig, struct ballast *ballast);
void ballast_close(struct rig *rig, struct ballast *ballast);

/* Also gives the stream a new job's control. */
struct engine_memory start_measuring(struct rig *rig, struct ballast *ballast);
/* Since `before`, memory has grown by no more than `bound` at any time, and by `kept` for good. */
void check_growth(struct rig *rig, const char *what, struct engine_memory before, uint64_t bound,
                  uint64_t kept);

void drop_indexes(struct rig *rig, struct graph *graph);
