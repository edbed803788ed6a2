/* The arrays that go with a command. Every rank calls the same function: on rank 0 it sends what
 * the command points to, and on the others it allocates that and points the command to it. */
#pragma once

#include "cluster/collective.h"

/* What a follower has allocated, counted in its host budget. A zeroed value is ready. Rank 0
 * needs none. */
struct payload {
    struct shipped *arrays;
    struct graph_image *image;
};

bool payload_ship_edges(struct payload *payload, struct collective *collective,
                        struct edge_list *edges, struct error *err);
/* A follower's copy is `payload->image`. */
bool payload_ship_image(struct payload *payload, struct collective *collective,
                        const struct graph_image *image, struct error *err);
/* `args` has this rank's graph, and its own copy of the query. */
bool payload_ship_query(struct payload *payload, struct collective *collective,
                        const struct job_args *args, struct error *err);

void payload_free(struct payload *payload);
