#include "jobs/reply_values.h"

#include <inttypes.h>

json_t *reply_count(uint64_t count)
{
    return count <= INT64_MAX ? json_integer((json_int_t)count) : json_sprintf("%" PRIu64, count);
}

json_t *reply_wide_count(const struct count *count)
{
    uint64_t narrow;
    if (count_to_uint64(count, &narrow))
        return reply_count(narrow);
    char digits[COUNT_DIGITS + 1];
    count_format(count, digits);
    return json_string(digits);
}

json_t *reply_id(struct id id)
{
    return id.name ? json_stringn(id.name, id.length) : json_integer(id.integer);
}
