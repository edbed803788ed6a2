/* The cluster's thresholds. They change speed, never answers. */
#pragma once

#include "graph/model.h"

struct cluster_tuning {
    uint64_t shared_edges; /* A job on a graph with fewer starts on rank 0 alone. */
    uint64_t alone_us;     /* Such a match calls on the others once it has run for so long. */
    uint64_t part_bytes;   /* The most that one collective carries. */
    uint64_t silence_ms;   /* A rank that says nothing for so long is taken for dead. */
};

/* The defaults for `engine`, overridden by `text`, which is NULL or "name=value,...". */
bool cluster_tuning_parse(struct cluster_tuning *tuning, const struct engine *engine,
                          const char *text, struct error *err);
