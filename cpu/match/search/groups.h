/* Measures the sets of a group (query/plan.h) and their intersections, a window at a time. */
#pragma once

#include "cpu/match/search/finder.h"
#include "query/tail.h"

/* A zeroed value is at the start. */
struct group_measure {
    uint32_t next;
    uint32_t sizes[GROUP_SIZES];
};

/* True once the sizes are complete. */
bool group_measure_window(struct finder *finder, const struct match_group *group,
                          struct group_measure *measure);
