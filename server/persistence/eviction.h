/* Sees to it that whatever is stored can come back within host-memory. No change is accepted unless
 * its graph could come back alone, and the other stored graphs go back to the disk when one needs
 * their room. Loop thread only. */
#pragma once

#include "server/persistence/state.h"

/* Whether so little of the host's budget is in use, once `freed` bytes have gone, that a graph
 * which its owner's share cannot hold may have all the rest. Requests are never quite free, so one
 * that was only just accepted needs that, as does one that was stored under a larger budget. */
bool eviction_is_vacant(const struct persistence *persistence, uint64_t freed);

/* Whether plan->next may be stored. `*own` is the footprint of that version and its record. A
 * refusal starts a compaction, which may make room. */
bool eviction_check_restorable(struct persistence *persistence, struct plan *plan,
                               struct footprint *own);

struct shortage {
    const struct version *version; /* Which needs room. Its owner is the asker. */
    uint64_t bytes;                /* What surely lacks; 0 if the shortage is only a guess. */
    bool is_on_engine;             /* Host memory helps there too, as a place to move graphs to. */
};

/* Sends an idle stored graph back to the disk, by the rules in docs/storage.md. False if none may
 * go, or if all that may would not be enough. Its memory is freed by a cleanup task. */
bool eviction_evict_one(struct persistence *persistence, struct shortage shortage);
