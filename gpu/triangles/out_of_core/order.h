/* The order by degree of a graph in host memory. The host finds it, since a sort on the card would
 * take several times the memory that the numbers do. */
#pragma once

#include "graph/image.h"
#include "runtime/control.h"

struct degree_order {
    uint32_t *number_of; /* [vertices], a counted block. Degrees fall, to within a sixteenth. */
    uint32_t linked;     /* The vertices that have neighbours, which come first. */
};

/* Reads only the offsets. The order depends on nothing else. */
bool order_on_host(const struct graph_image *image, struct degree_order *order,
                   struct budget *budget, const struct control *control, struct error *err);

/* Bounds how many entries of one list have a lower number than its vertex, in an undirected image
 * or in the both_ways() of a directed one. */
uint64_t earlier_neighbours_bound(const struct graph_image *image);
