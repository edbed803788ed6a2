/* The nodes that take a pass or two over the vertices or the lists. */
#pragma once

#include "cpu/match/decompose/values.h"

/* Gives the node its memory and makes it, unless it is a core, which is left zeroed, or a column.
 */
void node_make(struct call *call, const struct workbench *bench, uint16_t number);
