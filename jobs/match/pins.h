/* A match request's `pin`: from the user's ids to the graph's own vertices. */
#pragma once

#include "jobs/driver.h"
#include "query/pattern.h"

/* A zeroed value is ready. */
struct pins {
    uint32_t *listed; /* What the pattern's pin lists are parts of. */
    uint32_t listed_count;
    bool has_empty_list; /* Nothing can match, and the pattern is not fit to plan with. */
};

/* The ids that the request gives. */
size_t pins_given(const json_t *params);
/* Sets the pattern's pins and pin lists. A list with only one distinct id becomes a pin. */
bool pins_look_up(struct pins *pins, struct named_pattern *pattern, struct job_context *context);
void pins_free(struct pins *pins);
