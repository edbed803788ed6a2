#include "runtime/tuning.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static bool read_value(const struct tunable *tunable, const char *digits, struct error *err)
{
    char *end;
    uint64_t value = strtoull(digits, &end, 10);
    if (end == digits || (*end && *end != ',') || value < tunable->min || value > tunable->max)
        return error_set(err, ERR_INVALID_PARAMS,
                         "the tuning %s must be from %" PRIu64 " to %" PRIu64, tunable->name,
                         tunable->min, tunable->max);
    *tunable->value = value;
    return true;
}

bool tunables_read(const struct tunable *tunables, const char *text, enum unknown_names unknown,
                   struct error *err)
{
    while (text && *text) {
        size_t length = strcspn(text, "=,");
        const struct tunable *named = tunables;
        while (named->name && (strncmp(named->name, text, length) != 0 || named->name[length]))
            named++;
        bool is_known = named->name && text[length] == '=';
        if (!is_known && unknown == REFUSE_UNKNOWN)
            return error_set(err, ERR_INVALID_PARAMS, "%s is no tuning of the form name=value",
                             quote(text, length).text);
        if (is_known && !read_value(named, text + length + 1, err))
            return false;
        text += strcspn(text, ",");
        text += *text == ',';
    }
    return true;
}
