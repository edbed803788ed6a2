/* Builds the lists of query/role_lists.h. */
#pragma once

#include "cpu/match/search/view.h"
#include "query/role_lists.h"

/* Sets the role lists of a view that has its roles. They live in `arrays`. False if the call has
 * failed. */
bool role_lists_build(struct call *call, struct arrays *arrays, struct search_view *view,
                      const struct role_list_kinds *kinds);
