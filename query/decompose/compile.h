/* Writes the program that counts a core in a given way. */
#pragma once

#include "query/decompose/nodes.h"

/* How a vertex of the forest takes in a child's sums. It can always have them pushed. If it has
 * candidates of its own, it can instead look the child up from each of those. */
enum passing { PULL_LAST, PUSH_ALL, PULL_ALL, PASSINGS };

struct method_of_core {
    int fixed[TERM_VERTICES], levels; /* Each but the first is joined to an earlier one. */
    int last; /* Not fixed. The sums of its tree gather there, in the last step. */
    enum passing passing;
};

struct compiled_core {
    const struct term *term;
    uint16_t lists[TERM_VERTICES][TERM_VERTICES]; /* The node for each edge. */
};

void compiled_core_start(struct nodes *nodes, const struct term *term, struct compiled_core *core);

/* Whether the rest is a forest, with no condition of order that a step could not test. */
bool fixes_enough(const struct term *term, uint64_t fixed);

/* False if that way is impossible, or if a table could overflow. The program's edge weights are
 * still weight_refs, and its ends may be AT_Y and then AT_X. */
bool compile_core(const struct nodes *nodes, const struct compiled_core *core,
                  const struct method_of_core *method, struct core_program *program);
