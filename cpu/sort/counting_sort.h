/* A stable, parallel counting sort without atomics, for any kind of item.
 *
 * The items are cut into parts, each with its own cursor into every bucket. The caller's function
 * goes over them twice, the same way both times: first the cursors only count, and then they say
 * where each output belongs. An item may have any number of outputs. */
#pragma once

#include "cpu/runtime/arrays.h"

/* For each output of items [begin, end): takes `cursors[bucket]++`, and if `placing`, writes the
 * output at that index. */
typedef void scatter_function(const void *context, uint64_t begin, uint64_t end, uint64_t *cursors,
                              bool placing);

struct counting_sort {
    scatter_function *scatter;
    const void *context;
    uint64_t items;
    uint32_t item_steps; /* Roughly; at least 1. */
    uint32_t buckets;

    /* Set by counting_sort_count(). */
    uint64_t *starts;  /* [buckets + 1] */
    uint64_t *cursors; /* [parts][buckets, padded to a cache line] */
};

/* `steps` is items * item_steps. */
uint64_t counting_sort_bytes(const struct cpu_tuning *tuning, uint64_t steps, uint32_t buckets);

bool counting_sort_count(struct call *call, struct arrays *scratch,
                         struct counting_sort *counting_sort);
/* Once, after counting_sort_count(). */
bool counting_sort_place(struct call *call, const struct counting_sort *counting_sort);
