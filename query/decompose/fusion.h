/* Makes one core of several whose totals are only added up. An engine starts each size of team once
 * for a core, and waits for its last task, so few large cores keep it far busier than many small.
 */
#pragma once

#include "query/decompose/cores.h"

/* Starts zeroed but for `cores`. Until it is finished, nothing else may add to those. */
struct fusion {
    struct cores *cores;
    struct planned_node core;
};

/* Takes in `times` the total of a core over the graph. False, with nothing changed, if the sum
 * could grow too large or the host has no memory. */
bool fusion_add(struct fusion *fusion, uint16_t node, uint64_t times);
/* The number of the node that has the sum; 0 if nothing was taken in. */
uint16_t fusion_finish(struct fusion *fusion);
