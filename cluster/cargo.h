/* The arrays that go with an order. Every rank calls the same function: on rank 0 it sends what the
 * order points to, and on the others it allocates that and points the order to it. */
#pragma once

#include "cluster/meeting.h"

/* What a follower has allocated, counted in its host budget. A zeroed value is ready. Rank 0
 * needs one only for a query. */
struct cargo {
    void *arrays[9]; /* PageRank has most. */
    size_t count;
    struct graph_image *image;
    struct match_plan plan;
    struct labels labels;
};

bool cargo_ship_edges(struct cargo *cargo, struct meeting *meeting, struct edge_list *edges,
                      struct error *err);
/* A follower's copy is `cargo->image`. */
bool cargo_ship_image(struct cargo *cargo, struct meeting *meeting, const struct graph_image *image,
                      struct error *err);
/* `cargo` must not move afterwards. */
bool cargo_ship_query(struct cargo *cargo, struct meeting *meeting, struct order *order,
                      const struct graph *graph, struct error *err);

void cargo_free(struct cargo *cargo);
