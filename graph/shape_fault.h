/* Why an input is no set of lists, or no forest. */
#pragma once

#include <stdint.h>

#define NO_NODE 0xffffffffU

/* The engine fails with ERR_BAD_INPUT and leaves the
 * wording to the caller, who knows the user's ids. Of several faults, that of the earliest kind is
 * told; and of that kind the lowest node, except for a forest, where it is any on a cycle. */
enum fault_kind {
    FAULT_NONE,
    FAULT_OUT_OF_RANGE, /* The node's successor is no node. */
    FAULT_TWO_SUCCESSORS,
    FAULT_TWO_PREDECESSORS,
    FAULT_CYCLE,
};

struct shape_fault {
    enum fault_kind kind;
    uint32_t node;
};
