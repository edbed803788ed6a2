/* Turns a term into nodes, by cutting it at single vertices and at the ends of edges. What is cut
 * off becomes a weight there. */
#pragma once

#include "query/decompose/cores.h"

/* The value of a connected term that has no SECOND. */
weight_ref cut_term(struct cores *cores, struct term term);
