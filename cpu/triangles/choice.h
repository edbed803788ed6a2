/* Settles the automatic parts of a query. */
#pragma once

#include "cpu/graph/graph.h"
#include "jobs/triangles/triangles.h"

/* Looks only at the graph, never at its indexes, so an estimate and the run always agree. */
struct triangle_query settled_query(const struct cpu_graph *graph, struct triangle_query query);
