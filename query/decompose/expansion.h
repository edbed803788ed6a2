/* A pattern's embeddings as a signed sum of terms (Lovász, 1967). An induced count is the plain one
 * of the pattern with every set of further edges, by inclusion and exclusion. A plain count is one
 * of the pattern with its vertices merged in every way, by Möbius inversion. */
#pragma once

#include "query/decompose/nodes.h"

struct signed_term {
    struct term term;
    int64_t coefficient; /* May be 0. */
};

#define NO_SIGNED_TERMS ((struct interned){sizeof(struct term), sizeof(struct signed_term)})

/* Adds the canonical form of the part on `kept`. */
void signed_terms_add(struct nodes *nodes, struct interned *terms, const struct term *term,
                      uint64_t kept, int64_t coefficient);

/* `root` becomes the terms' FIRST, unless it is NO_SUCH_VERTEX. */
void expand_pattern(struct nodes *nodes, const struct pattern *pattern, int root,
                    struct interned *terms);
