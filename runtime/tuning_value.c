#include "runtime/tuning_value.h"

#include <inttypes.h>
#include <stdlib.h>

bool tuning_value_read(const char *digits, const char *name, uint64_t min, uint64_t max,
                       uint64_t *value, struct error *err)
{
    char *end;
    *value = strtoull(digits, &end, 10);
    if (end == digits || (*end && *end != ',') || *value < min || *value > max)
        return error_set(err, ERR_INVALID_PARAMS,
                         "the tuning %s must be from %" PRIu64 " to %" PRIu64, name, min, max);
    return true;
}
