/* The engine's parallel loops.
 *
 * Threads take ranges of a loop from one counter, and look for a stop request between ranges. A
 * loop of very few ranges runs on the calling thread and wakes no other. Each function
 * returns false if the call has failed, and may then have left ranges undone. */
#pragma once

#include "cpu/runtime/arithmetic.h"
#include "cpu/runtime/call.h"

struct team_range {
    uint64_t begin, end;
    uint32_t thread; /* Below team_size(); no two ranges run under one number at once. */
};

typedef void range_function(void *context, struct team_range range);

/* The most threads that a loop of so many ranges gets. */
uint32_t team_size(const struct cpu_tuning *tuning, uint64_t ranges);

/* Covers [0, count) in ranges of `range_size`. */
bool team_for_ranges(struct call *call, uint64_t count, uint64_t range_size, range_function *body,
                     void *context);

/* For items of one simple step each. */
bool team_for(struct call *call, uint64_t count, range_function *body, void *context);

/* For items of about `item_steps` each. */
bool team_for_items(struct call *call, uint64_t count, uint32_t item_steps, range_function *body,
                    void *context);

/* A list is one step and each of its entries another, so list i starts at step offsets[i] + i. */
uint64_t first_list_from_step(const uint64_t *offsets, uint32_t lists, uint64_t step);

/* For lists of uneven length: the ranges of [0, lists) hold about equally many entries. */
bool team_for_lists(struct call *call, const uint64_t *offsets, uint32_t lists,
                    range_function *body, void *context);

/* Runs units from `*next` on, one to a range, until a slice's time is up or `end` is reached.
 * Exactly the units before the new `*next` are done, and there is at least one. */
bool team_slice(struct call *call, uint64_t *next, uint64_t end, range_function *body,
                void *context);
