/* The order in which a search maps a pattern's vertices. */
#pragma once

#include "query/plan.h"

struct match_order {
    int visited;
    int vertex_at[MAX_PATTERN_VERTICES]; /* The visited vertices, then each class of the tail. */
    uint64_t tail[2];                    /* The classes' vertices. */
    /* For each vertex, where the symmetries that fix all earlier ones can take it. The sizes
     * multiply to the number of symmetries. */
    uint64_t orbits[MAX_PATTERN_VERTICES];
    bool all_embeddings;
};

/* Leaves rubbish if the job is stopped. */
void match_order_choose(struct match_order *order, const struct plan_request *request,
                        const struct control *control);
