/* Turns weights of vertices into a distribution. */
#pragma once

#include "graph/distribution.h"
#include "graph/ids.h"
#include "graph/keyed_values.h"

/* A distribution that owns its arrays. */
struct read_distribution {
    struct distribution distribution;

    uint64_t comment_lines; /* Of a file. */
};

/* Accepts a zeroed value, and leaves one. */
void read_distribution_free(struct read_distribution *distribution);

/* Sorts `rows`, which come in the order of the input. Vertices without weight are left out. */
bool make_distribution(struct keyed_values *rows, struct read_distribution *result,
                       struct error *err);

/* ERR_NOT_FOUND unless the graph has the id. */
bool find_weighed_vertex(const struct ids *ids, struct id id, uint32_t *vertex, struct error *err);
