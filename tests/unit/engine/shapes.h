/* Patterns for the engine suites, made without the parser. */
#pragma once

#include "query/pattern.h"

/* No edges, labels or pins. */
struct pattern shape_empty(int vertices);
void shape_join(struct pattern *pattern, int u, int v);
void shape_add_arc(struct pattern *pattern, int from, int to);

struct pattern shape_path(int vertices);
struct pattern shape_cycle(int vertices);
struct pattern shape_clique(int vertices);
/* The centre is vertex 0. */
struct pattern shape_star(int vertices);
/* The spine is 0-1. With four vertices, this is the diamond. */
struct pattern shape_book(int vertices);
struct pattern shape_house(void);

struct pattern shape_induced(struct pattern pattern);
struct pattern shape_pinned(struct pattern pattern, int vertex, uint32_t pin);

enum { SMALL_SHAPE_VERTICES = 5, SMALL_SHAPES = 31 };

/* Every connected graph of up to SMALL_SHAPE_VERTICES vertices, once. */
void small_shapes(struct pattern shapes[SMALL_SHAPES]);

/* For failure messages; cut short if long. */
struct shape_text {
    char text[256];
};
struct shape_text shape_text(const struct pattern *pattern);
