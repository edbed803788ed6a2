/* Turns weights of vertices into a distribution. */
#pragma once

#include "io/read/keyed_weights.h"
#include "io/read/values.h"

/* For rows that are edges from a vertex to 0. */
struct keying keying_of_vertices(const struct ids *ids);

/* Sorts `rows`, which come in the order of the input. Vertices without weight are left out. */
bool make_shares(struct keyed_weights *rows, struct read_distribution *result, struct error *err);

/* ERR_NOT_FOUND unless the graph has the id. */
bool find_weighed_vertex(const struct ids *ids, struct id id, uint32_t *vertex, struct error *err);

/* Puts `place` and a colon before the message of an error that is about the input. */
void name_place(const char *place, struct error *err);
