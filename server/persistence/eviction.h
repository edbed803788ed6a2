/* Ensures that every stored graph can be restored within host-memory. No change is accepted unless
 * its graph alone would fit, and idle stored graphs are evicted from memory when another needs
 * their room. Loop thread only. */
#pragma once

#include "server/persistence/state.h"

/* Whether the host's budget is all but unused once `freed` bytes have gone. A restore may then
 * exceed its owner's quota and take the reserve too. A graph that was only just accepted needs
 * that, because requests always hold a little memory, and so does one stored under a larger
 * budget. */
bool eviction_is_vacant(const struct persistence *persistence, uint64_t freed);

/* Whether plan->next may be stored. `*own` is the footprint of that version and its record. A
 * refusal starts a compaction, which may make room. */
bool eviction_check_restorable(struct persistence *persistence, struct plan *plan,
                               struct footprint *own);

struct shortage {
    const struct version *version; /* It needs the room, and its owner is the asker. */
    uint64_t bytes;                /* Known to be missing; 0 if that is only a guess. */
    bool is_on_engine;             /* Freeing engine memory counts too. */
};

/* Evicts one idle stored graph, by the rules in docs/storage.md. False if none may go, or if all
 * that may would not be enough. Its memory is freed through the cleanup queue. */
bool eviction_evict_one(struct persistence *persistence, struct shortage shortage);
