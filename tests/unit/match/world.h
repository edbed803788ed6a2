/* Small graphs and patterns for the planner's suites, and brute force over them. */
#pragma once

#include "query/plan.h"

enum { MAX_WORLD_VERTICES = 64, WORLD_LABELS = 3 };

/* A graph to search. Bit v of a mask stands for vertex v. */
struct world {
    int vertices;
    bool directed;
    uint64_t joined[MAX_WORLD_VERTICES], arcs[MAX_WORLD_VERTICES];
    uint32_t labels[MAX_WORLD_VERTICES];
};

/* Each vertex has one of the first `labels` labels, or none. */
struct world world_random(uint64_t *random, int vertices, int percent_joined, bool directed,
                          int labels);

/* Whether `map` [pattern's vertices] is an embedding. */
bool world_holds(const struct world *world, const struct pattern *pattern, const int *map);
/* Tries every injective map. */
uint64_t world_embeddings(const struct world *world, const struct pattern *pattern);
/* Tries every permutation. Returns how many are symmetries, and lists them unless `found` is NULL.
 */
uint64_t list_symmetries(const struct pattern *pattern, int (*found)[MAX_PATTERN_VERTICES]);

struct pattern pattern_without_edges(int vertices);
/* Bit i of `pairs` joins the i-th pair of vertices. */
struct pattern pattern_of_pairs(int vertices, uint64_t pairs);
/* Labels are digits. */
struct pattern pattern_of_text(const char *text);
/* The same shape with its vertices numbered otherwise. */
struct pattern pattern_shuffled(uint64_t *random, const struct pattern *pattern);

struct match_plan must_plan(const struct plan_request *request);
uint64_t must_fit(const struct count *count);
void assert_count(const struct count *count, const char *digits);
