#pragma once

#include "io/read/collect/collection.h"

/* Turns a complete collection's tokens into vertex numbers, in place, and sets its count of
 * vertices. Returns the ids of those numbers, or NULL on failure. */
struct ids *number_vertices(struct collection *collection, struct error *err);
