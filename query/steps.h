/* From an order to the conditions that an engine tests. */
#pragma once

#include "query/order.h"

void match_steps_write(struct match_search *search, const struct pattern *pattern,
                       const struct match_order *order);
