/* Arrays that are freed together: those of a graph, an index, a run or one step's scratch. */
#pragma once

#include "cpu/runtime/call.h"

/* A zeroed value is empty. It may be moved, even into one of its own arrays. */
struct arrays {
    struct array_header *newest;
    uint64_t bytes;
};

/* What arrays_add() takes from the budget. */
uint64_t array_bytes(uint64_t count, size_t size);

/* Aligned to a cache line, and held by the call's job. NULL only if the call has failed. */
void *arrays_add(struct call *call, struct arrays *arrays, uint64_t count, size_t size);
void *arrays_add_zeroed(struct call *call, struct arrays *arrays, uint64_t count, size_t size);

/* Both leave `arrays` empty. The second is for those that have outlived the job that made them. */
void arrays_free(struct call *call, struct arrays *arrays);
void arrays_free_kept(struct cpu_engine *engine, struct arrays *arrays);
