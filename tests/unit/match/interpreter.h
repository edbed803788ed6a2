/* Follows a plan's search to the letter, testing every vertex at every level. */
#pragma once

#include "tests/unit/match/world.h"

/* Receives the graph's vertex for each of the pattern's. */
typedef void row_reader(void *context, const int *map);

/* Returns the subgraphs found. Fails the test if a step's `reuse`, `min_degree` or `min_candidates`
 * would have lost a match, or if `distinct` let a vertex stand twice. Only a listing calls
 * `read_row`. */
uint64_t interpret(const struct match_search *search, const struct world *world,
                   row_reader *read_row, void *context);
/* For a second plan. */
uint64_t interpret_with_roles(const struct match_search *search, const struct world *world,
                              const uint64_t *roles);
