/* The operations that make or free a graph, on every rank. A graph exists on all or on none. */
#pragma once

#include "graph/model.h"

struct graph *leader_build(struct stream *stream, const struct edge_list *edges, struct error *err);
struct graph *leader_generate(struct stream *stream, const struct generator *generator,
                              struct error *err);
struct graph *leader_from_image(struct stream *stream, const struct graph_image *image,
                                struct error *err);
struct graph *leader_update(struct stream *stream, struct graph *graph, struct update_job *job,
                            struct error *err);
void leader_graph_free(struct engine *engine, struct graph *graph);
