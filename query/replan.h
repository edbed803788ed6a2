/* A second plan for a search, made once its candidates have been filtered (query/filter.h). */
#pragma once

#include "query/filter.h"
#include "query/plan.h"

struct replan_request {
    const struct match_search *first;
    const struct role_report *report;
    uint32_t vertices;
    const struct labels *labels; /* May be NULL. */
    bool must_replan;            /* Even if little would be gained. */
};

/* The same request gives the same plan. False if the first plan is nearly as good, or if the job
 * has been stopped. Takes a few milliseconds at most, and less the less work it foresees. */
bool replan_search(struct match_search *search, const struct replan_request *request,
                   const struct control *control);
