/* Counts and ids as a reply has them. */
#pragma once

#include "graph/ids.h"
#include "query/count.h"

#include <jansson.h>

/* An integer, or past 2^63 - 1 a decimal string. */
json_t *reply_count(uint64_t count);
json_t *reply_wide_count(const struct count *count);
json_t *reply_id(struct id id);
