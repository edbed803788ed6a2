/* Counts a triangle with labels, arcs or lists of pins (query/triad.h). */
#pragma once

#include "gpu/match/summation/pass.cuh"
#include "gpu/match/triads/visits.cuh"

/* Beyond the role graph. */
struct index_cost triads_cost(const struct tuning *tuning, const struct graph *graph,
                              const struct clique_roles *roles);
struct arc_visits triads_prepare(struct gpu_stream *stream, struct graph *graph,
                                 const struct role_graph *roles);
bool triads_step(struct gpu_stream *stream, struct pass *pass, const struct arc_visits *plan);
