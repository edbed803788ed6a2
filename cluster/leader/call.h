/* Rank 0's side of a call: see cluster/letters.h. */
#pragma once

#include "cluster/leader/state.h"
#include "cluster/meeting.h"

struct call {
    struct meeting meeting;
    struct line *line;
    bool has_sent_stop;
    uint64_t evidence; /* Rank 0's, for the caller to set. */

    /* Once it has ended. */
    bool is_unanimous;
    uint64_t indexes_bytes, needed_bytes; /* The most in any verdict. */
};

/* Sends the order. The followers are stopped when the line's job is. `call` must not move. */
void call_begin(struct call *call, struct line *line, const struct order *order);
/* Waits for the verdicts. `is_well` is rank 0's own. False if any rank failed, and then `err` has
 * the cause. */
bool call_end(struct call *call, bool is_well, struct error *err);

/* For an order that cannot fail and asks nothing of rank 0. Returns the call, which has ended. */
struct call call_to_free(struct line *line, const struct order *order);
/* The same from any thread, without a stream. */
void call_errand(struct leader *leader, const struct order *order);

void tell_followers(struct leader *leader, struct letter letter, const void *body, size_t bytes);
