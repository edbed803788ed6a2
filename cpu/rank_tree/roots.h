/* The trees of a forest, numbered in the order that struct tree_job promises. */
#pragma once

#include "cpu/graph/csr.h"
#include "jobs/rank_tree/rank_tree.h"

struct roots {
    uint32_t trees;
    uint32_t *of_tree;
    uint32_t *tree_rooted_at; /* By vertex; NO_NODE for all but the roots. */
};

uint64_t roots_bytes(const struct cpu_tuning *tuning, uint32_t vertices);

/* `lists` holds every edge both ways, and like the result it is in the numbering of `places`. Fails
 * with `job->fault` set if they have a cycle. Adds to `arrays` on failure too. */
bool roots_find(struct call *call, struct arrays *arrays, const struct csr *csr,
                struct id_places places, struct tree_job *job, struct roots *roots);
