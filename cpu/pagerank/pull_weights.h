/* A graph's weights, arranged to go with its pull CSR. */
#pragma once

#include "cpu/pagerank/pull_csr.h"
#include "jobs/pagerank/pagerank.h"

struct pull_weights {
    struct cpu_index index;
    double *probabilities; /* By arc: its fraction of the weight that leaves its source. */
    uint32_t *has_weight;  /* By number: 1 if any leaves the vertex, else 0. */
};

struct index_cost pull_weights_cost(const struct cpu_tuning *tuning, const struct cpu_graph *graph,
                                    struct id_places places);
const struct pull_weights *pull_weights_get(struct call *call, struct cpu_graph *graph,
                                            const struct pull_csr *pull,
                                            const struct pagerank_query *query);
