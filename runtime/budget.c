#include "runtime/budget.h"

#include "runtime/fair_share.h"

#include <pthread.h>
#include <sys/param.h>

/* Makes checking and taking one atomic step. Giving back needs no lock, since it only adds room. */
static pthread_mutex_t taking = PTHREAD_MUTEX_INITIALIZER;

struct budget budget_part(struct budget *whole)
{
    return (struct budget){.limit = whole->limit,
                           .setting = whole->setting,
                           .whole = whole,
                           .reserve = whole->limit / RESERVE_DIVISOR};
}

uint64_t budget_left(const struct budget *budget)
{
    uint64_t used = budget_used(budget), own = minus(budget->limit, used);
    if (!budget->whole)
        return own;
    uint64_t quota = fair_share_left(used, budget_left(budget->whole), budget->reserve);
    return MIN(own, quota);
}

static bool refuse(const struct budget *budget, uint64_t bytes, uint64_t left, const char *what,
                   struct error *err)
{
    error_over_budget(err, what, bytes, left);
    while (!budget->setting && budget->whole)
        budget = budget->whole;
    return budget->setting && error_name_setting(err, budget->setting);
}

bool budget_check(const struct budget *budget, uint64_t bytes, const char *what, struct error *err)
{
    uint64_t left = budget_left(budget);
    return bytes <= left || refuse(budget, bytes, left, what, err);
}

void budget_overdraw(struct budget *budget, uint64_t bytes)
{
    for (; budget; budget = budget->whole)
        __atomic_fetch_add(&budget->used, bytes, __ATOMIC_RELAXED);
}

bool budget_take(struct budget *budget, uint64_t bytes, const char *what, struct error *err)
{
    pthread_mutex_lock(&taking);
    uint64_t left = budget_left(budget);
    if (bytes <= left)
        budget_overdraw(budget, bytes);
    pthread_mutex_unlock(&taking);
    return bytes <= left || refuse(budget, bytes, left, what, err);
}

void budget_give(struct budget *budget, uint64_t bytes)
{
    for (; budget; budget = budget->whole)
        __atomic_fetch_sub(&budget->used, bytes, __ATOMIC_RELAXED);
}

uint64_t budget_used(const struct budget *budget)
{
    return __atomic_load_n(&budget->used, __ATOMIC_RELAXED);
}
