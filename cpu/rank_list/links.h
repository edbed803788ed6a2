/* The nodes of a list job, gathered and checked. */
#pragma once

#include "cpu/runtime/arrays.h"
#include "jobs/rank_list/rank_list.h"

union amount {
    uint64_t integer;
    double real;
};

/* All that a walk reads and writes of a node, together so that a step misses the cache once. */
struct node {
    uint32_t next;
    uint32_t start;      /* Of the walk that reached it; NO_NODE until one has. */
    union amount amount; /* Its weight; once reached, the weight before it on that walk. */
};

struct links {
    struct node *nodes;
    uint8_t *has_predecessor;
    uint32_t heads;
};

uint64_t links_bytes(uint32_t count);

/* Finds every fault but a cycle. Adds to `arrays` on failure too. */
bool links_gather(struct call *call, struct arrays *arrays, const struct graph *graph,
                  struct list_job *job, struct links *links);
