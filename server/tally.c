#include "server/tally.h"

#include <string.h>

const double tally_bound_seconds[TALLY_BOUNDS] = {0.0001, 0.0005, 0.001, 0.005, 0.01, 0.05,
                                                  0.1,    0.5,    1,     10,    60,   600};

void tally_job(struct tally *tally, size_t method, enum error_kind outcome, double seconds)
{
    struct method_tally *counts = &tally->jobs[method];
    size_t bucket = 0;
    while (bucket < TALLY_BOUNDS && seconds > tally_bound_seconds[bucket])
        bucket++;
    counts->outcomes[outcome]++;
    counts->buckets[bucket]++;
    counts->seconds += seconds;
}

void tally_refusal(struct tally *tally, const struct error *err)
{
    for (size_t limit = 0; err->setting && limit < LIMIT_COUNT; limit++)
        tally->refusals[limit] += strcmp(err->setting, limit_settings[limit]) == 0;
}

const char *tally_outcome_name(enum error_kind outcome)
{
    return outcome == ERR_NONE ? "ok" : error_kind_name(outcome);
}
