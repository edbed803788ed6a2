/* Guesses at the work of a search, good only for comparing one order with another. */
#pragma once

#include "query/plan.h"

struct cost_model {
    const struct pattern *pattern;
    double vertices, degree;
    double closure;                              /* That two vertices near each other are joined. */
    double label_fraction[MAX_PATTERN_VERTICES]; /* Of the graph's vertices; 1 without a label. */
};

/* The start of an order. Masks are of the pattern's vertices. */
struct order_prefix {
    uint64_t placed;
    uint64_t orbits[MAX_PATTERN_VERTICES]; /* Of the placed vertices, as in struct match_order. */
    uint64_t above[MAX_PATTERN_VERTICES];  /* The placed vertices whose orbits hold each other. */
};

/* For one partial match. */
struct step_cost {
    double work;       /* List entries read or looked up. */
    double candidates; /* On average, so perhaps far less than 1. */
};

struct cost_model cost_model_of(const struct plan_request *request);

/* Of finding the graph's vertices that could stand for every one of `vertices`. */
struct step_cost cost_of_step(const struct cost_model *model, const struct order_prefix *prefix,
                              uint64_t vertices);
