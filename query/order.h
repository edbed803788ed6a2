/* The order in which a search maps a pattern's vertices. */
#pragma once

#include "query/filter.h"
#include "query/plan.h"
#include "query/symmetry.h"

struct match_order {
    int visited;
    int vertex_at[MAX_PATTERN_VERTICES]; /* The visited vertices, then each class of the tail. */
    uint64_t tail[2];                    /* The classes' vertices. */
    /* For each vertex, where the symmetries that fix all earlier ones can take it. The sizes
     * multiply to the number of symmetries. */
    uint64_t orbits[MAX_PATTERN_VERTICES];
    enum symmetry_breaking breaking;
    uint64_t lowest; /* The vertices that are below the rest of their orbits, and not above. */

    /* A second plan has these in place of `tail`: see struct match_group. */
    const struct role_tally *tallies;
    uint64_t groups[MAX_PATTERN_VERTICES];
    int group_count;
};

/* Leaves rubbish if the job is stopped. */
void match_order_choose(struct match_order *order, const struct plan_request *request,
                        const struct control *control);

/* Completes an order that has its visited vertices and its groups. `all` is from symmetry_start().
 */
void match_order_break_symmetries(struct match_order *order, const struct symmetry *symmetry,
                                  const struct colouring *all);
