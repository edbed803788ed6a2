/* The arrays that go with an order. Every rank calls the same function: on rank 0 it sends what the
 * order points to, and on the others it allocates that and points the order to it. */
#pragma once

#include "cluster/meeting.h"

/* What a follower has allocated, counted in its host budget. A zeroed value is ready. Rank 0
 * needs none. */
struct cargo {
    struct shipped *arrays;
    struct graph_image *image;
};

bool cargo_ship_edges(struct cargo *cargo, struct meeting *meeting, struct edge_list *edges,
                      struct error *err);
/* A follower's copy is `cargo->image`. */
bool cargo_ship_image(struct cargo *cargo, struct meeting *meeting, const struct graph_image *image,
                      struct error *err);
/* `args` has this rank's graph, and its own copy of the query. */
bool cargo_ship_query(struct cargo *cargo, struct meeting *meeting, const struct job_args *args,
                      struct error *err);

void cargo_free(struct cargo *cargo);
