/* Host memory under the engine's budget. Any thread. */
#pragma once

#include "graph/budget.h"
#include "graph/engine.h"

struct ledger {
    struct budget budget;
    /* Shared between threads: use the functions below. */
    uint64_t peak, blocks;
    bool freed_lately; /* Since the last call of ledger_trim(). */
    bool trim_due;
};

/* Aligned to a cache line and not cleared. Returns NULL with `err` set on failure. */
void *ledger_allocate(struct ledger *ledger, uint64_t bytes, struct error *err);
void ledger_free(struct ledger *ledger, void *block, uint64_t bytes);

struct engine_memory ledger_report(const struct ledger *ledger);

/* Has the C library return its free pages, once nothing has been freed between two calls. */
void ledger_trim(struct ledger *ledger);
