/* Chooses the programs that count a core, and cuts their work into tasks. */
#pragma once

#include "query/decompose/estimate.h"

struct cores {
    struct nodes *nodes;
    const struct prices *prices;
    struct interned known;    /* Each core's term, and then its weight_ref. */
    struct interned parts;    /* Each term that a program has been sought for, and then that. */
    struct interned programs; /* Of struct core_program. */
    struct segment *segments;
    uint32_t segment_count;
    double cost; /* Of all so far. */
};

struct cores cores_start(struct nodes *nodes, const struct prices *prices);
void cores_free(struct cores *cores);

/* The value of a canonical term of three vertices or more, which must have no weights at its FIRST
 * and SECOND or between them. It is kept on the lists that lead from the one to the other. */
weight_ref core_add(struct cores *cores, const struct term *term, bool is_symmetric);
/* The same if it has been added, and otherwise 0. */
weight_ref core_find(const struct cores *cores, const struct term *term);
