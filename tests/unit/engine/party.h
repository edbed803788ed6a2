/* The ranks of a shared job in one process: each has an engine, and for collective calls a thread.
 */
#pragma once

#include "tests/unit/engine/rig.h"

enum { MOST_RANKS = 4 };

/* What one rank does. Its stream has peers. */
typedef bool rank_function(struct rig *rig, struct partition partition, void *context,
                           struct error *err);

struct party {
    uint32_t ranks;
    struct rig *rigs[MOST_RANKS];
    /* The collective call with this number fails, counting from 1. 0 for none. */
    uint32_t failing_call;

    /* Of the last party_run(). */
    uint32_t calls, failures;
    struct error errors[MOST_RANKS]; /* Zeroed where a rank succeeded. */
};

/* The error of a collective call that failed because of another rank, or of `failing_call`. */
#define PEER_FAILED "a peer failed"

/* Rank 0 is `first`, which stays the caller's. The others get engines of the same variant. */
struct party party_open(struct rig *first, int variant, uint32_t ranks);
void party_close(struct party *party);

/* True if all ranks succeed. Fails the test if they break a rule of runtime/peers.h. */
bool party_run(struct party *party, rank_function *function, void *context);
