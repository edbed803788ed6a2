/* Raw edges that come to the card a chunk at a time, and as often as they are asked for. */
#pragma once

#include "gpu/memory/arrays.cuh"

struct edge_source {
    /* One of these three. */
    const struct edge_list *list;
    const struct generator *generator;
    const struct graph_image *reversed; /* Gives each of its arcs the other way round. */

    uint32_t vertices;
    bool directed;
    uint64_t edge_bound;
};

struct edge_source source_of_list(const struct edge_list *list);
struct edge_source source_of_generator(const struct generator *generator);
struct edge_source source_reversing(const struct graph_image *image);

/* The fewest edges that a chunk must have room for. */
uint64_t source_least_room(const struct edge_source &source);
uint64_t source_bytes(const struct edge_source &source, uint64_t room);

/* Must wait for the stream before it returns, since the next chunk takes this one's place. */
typedef void chunk_taker(void *context, const struct edge *edges, uint64_t count);

/* Hands over every edge, at most `room` at a time, unless the stream fails. */
void source_read(struct gpu_stream *stream, const struct edge_source &source, uint64_t room,
                 chunk_taker *take, void *context);
