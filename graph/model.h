/* A graph as an engine holds it, and all that an engine's operations on graphs take. */
#pragma once

#include "graph/edges.h"
#include "graph/generator.h"
#include "graph/image.h"
#include "graph/indexes.h"
#include "graph/update.h"
#include "runtime/engine.h"

/* One version of a simple graph: immutable, so any number of jobs may read it at once. Engines
 * embed it as the first member of their own struct. */
struct graph {
    uint32_t vertices;
    uint64_t edges; /* An undirected edge counts once. */
    bool directed;
    uint64_t loops_dropped, repeats_merged;
    bool
        is_updated; /* It came from update(), so a pinned match makes do with the indexes it has. */
    bool is_out_of_core; /* It is a struct out_of_core_graph. */
    uint64_t bytes;      /* Of the engine's budget, without indexes. Versions may share them. */
    struct indexes indexes;
};
