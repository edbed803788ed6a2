#include "server/base/counters.h"

#include <string.h>

const double duration_bounds[DURATION_BOUNDS] = {0.0001, 0.0005, 0.001, 0.005, 0.01, 0.05,
                                                 0.1,    0.5,    1,     10,    60,   600};

void counters_add_job(struct counters *counters, size_t method, enum error_kind outcome,
                      double seconds)
{
    struct method_counters *counts = &counters->jobs[method];
    size_t bucket = 0;
    while (bucket < DURATION_BOUNDS && seconds > duration_bounds[bucket])
        bucket++;
    counts->outcomes[outcome]++;
    counts->buckets[bucket]++;
    counts->seconds += seconds;
}

void counters_add_refusal(struct counters *counters, const struct error *err)
{
    for (size_t limit = 0; err->setting && limit < LIMIT_COUNT; limit++)
        counters->refusals[limit] += strcmp(err->setting, limit_settings[limit]) == 0;
}

const char *outcome_name(enum error_kind outcome)
{
    return outcome == ERR_NONE ? "ok" : error_kind_name(outcome);
}
