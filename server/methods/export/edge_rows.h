/* A graph's edges in the order of their ids, an undirected one once and with its lower id first. */
#pragma once

#include "graph/edges.h"
#include "graph/id_places.h"
#include "graph/image.h"
#include "runtime/control.h"

/* A zeroed value is empty. */
struct edge_rows {
    struct id_places places;
    /* From place to place. A vertex's rows are the last arcs of its list, or all of them. */
    struct graph_image *by_place;
    uint64_t *first_rows; /* [vertices + 1] NULL where every arc is a row. */
    /* The same in the order of the weights; NULL if there are none or that is the rows' order. */
    struct graph_image *by_vertex;
    const double *weights;
    bool directed;
};

/* Frees `image` in any case. Borrows `places`, and `weights`, which may be NULL. edge_rows_free()
 * must follow, even a failure. */
bool edge_rows_make(struct edge_rows *rows, struct graph_image *image, struct id_places places,
                    const double *weights, struct budget *budget, const struct control *control,
                    struct error *err);
void edge_rows_free(struct edge_rows *rows);

/* The places of the ends of so many rows, at least one. `weights` may be NULL. Any thread. */
void edge_rows_get(const struct edge_rows *rows, uint64_t first, uint64_t count, uint32_t *sources,
                   uint32_t *targets, double *weights);
