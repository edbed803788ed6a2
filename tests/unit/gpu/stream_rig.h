/* A card and a host budget for the suites of graphs that stay in host memory. */
#pragma once

#include "graph/out_of_core/graph.h"
#include "tests/unit/engine/rig.h"

/* A rig on the GPU engine, with thresholds of the test's own. */
void rig_open_tuned(struct rig *rig, uint64_t budget, const char *tuning);

struct setting {
    const char *tuning;
    uint64_t working_bytes;
};

/* Must not move while it is open. */
struct stream_rig {
    struct rig rig;
    const struct out_of_core_ops *out_of_core;
    struct budget host;
    uint64_t working_bytes;
};

void stream_rig_open(struct stream_rig *rig, struct setting setting);
/* Checks that the card never held more than `bound`, and that all memory has come back. */
void stream_rig_close(struct stream_rig *rig, uint64_t bound);

/* The sample's lists, made by sorting all its arcs at once. */
struct graph_image *plain_image(const struct sample *sample, struct budget *budget);
