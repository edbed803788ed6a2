/* Rooting a forest by a plain depth-first search. */
#pragma once

#include "jobs/rank_list/rank_list.h"
#include "jobs/rank_tree/rank_tree.h"
#include "tests/unit/engine/sample.h"

/* Fills in the job as an engine would, but for a fault's node. */
void tree_oracle_root(const struct sample *sample, struct tree_job *job);

bool lies_on_a_cycle(const struct sample *sample, uint32_t vertex);
