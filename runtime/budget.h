/* A count of host bytes in use under a limit. Any thread. Linux grants almost any malloc and
 * kills the process later, so everything that grows with a user's input is counted here first. */
#pragma once

#include "runtime/error.h"

struct budget {
    uint64_t limit;
    uint64_t used;        /* Shared between threads: use the functions below. */
    const char *setting;  /* The setting behind the limit, which a refusal names; may be NULL. */
    struct budget *whole; /* The parent budget, which counts these bytes too; or NULL. */
    uint64_t reserve;     /* What to leave in the parent for others: see runtime/fair_share.h. */
};

/* A child budget that may take all of `whole` but the usual reserve. */
struct budget budget_part(struct budget *whole);

/* `what` starts the message of the refusal: "reading this graph". */
bool budget_take(struct budget *budget, uint64_t bytes, const char *what, struct error *err);
/* Refuses in the same way, but takes nothing. */
bool budget_check(const struct budget *budget, uint64_t bytes, const char *what, struct error *err);
/* Counts bytes that exist already, whatever is left. */
void budget_overdraw(struct budget *budget, uint64_t bytes);
void budget_give(struct budget *budget, uint64_t bytes);
uint64_t budget_used(const struct budget *budget);
/* The most that budget_take() would grant now. */
uint64_t budget_left(const struct budget *budget);
