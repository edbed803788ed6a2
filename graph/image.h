/* A graph's lists in host memory, outside any engine. */
#pragma once

#include "graph/edges.h"
#include "runtime/budget.h"

struct graph;
struct stream;

/* Sorted lists without loops or repeats: both directions of an undirected edge, or the arcs that
 * leave each vertex of a directed graph. It starts one counted block, which holds its arrays. */
struct graph_image {
    uint32_t vertices;
    bool directed;
    uint64_t arcs;
    uint64_t *offsets;    /* [vertices + 1] */
    uint32_t *neighbours; /* [arcs] */
};

uint64_t graph_image_bytes(uint32_t vertices, uint64_t arcs);
/* The caller fills the arrays. NULL with `err` set on failure. */
struct graph_image *graph_image_new(struct budget *budget, uint32_t vertices, uint64_t arcs,
                                    bool directed, struct error *err);
/* For an image with one holder, which was made with offsets for `vertices`. The room between those
 * and its neighbours, in arcs. */
uint64_t graph_image_gap(const struct graph_image *image, uint32_t vertices);
/* Makes that at least `arcs`, which may move the image. */
bool graph_image_widen_gap(struct graph_image **image, uint32_t vertices, uint64_t arcs,
                           struct error *err);
/* Fills `edges` in order, an undirected edge once and with its lower end first. */
void graph_image_edges(const struct graph_image *image, struct edge *edges);
/* Fills edges[graph->edges] likewise, through a copy that no budget counts: for small graphs. */
bool graph_edges(struct stream *stream, const struct graph *graph, struct edge *edges,
                 struct error *err);
/* One more holder, each of whom calls graph_image_free(). None may change the lists any more. */
struct graph_image *graph_image_hold(const struct graph_image *image);
/* Accepts NULL. */
void graph_image_free(struct graph_image *image);
