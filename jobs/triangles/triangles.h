/* What a triangle job asks and gets, on either engine. Direction is ignored throughout. */
#pragma once

#include "graph/id_places.h"
#include "graph/model.h"
#include "runtime/portable.h"

enum triangle_strategy { STRATEGY_AUTO, STRATEGY_ONE_PHASE, STRATEGY_TWO_PHASE, STRATEGY_BITMAP };
enum triangle_orientation { ORIENT_AUTO, ORIENT_ID, ORIENT_DEGREE };
enum triangle_detail { PER_GRAPH, PER_VERTEX, PER_EDGE };

/* Every combination is valid. */
struct triangle_query {
    enum triangle_strategy strategy;
    enum triangle_orientation orientation;
    enum triangle_detail per;
    struct id_places places; /* For the rows. */
    bool is_distributed;     /* Other ranks will run some of the units. */
};

/* A count under way. Engines embed it as the first member of their own struct. Its table has most
 * triangles first; ties go by the vertex's place, or by those of the edge's lower and then higher
 * end. The lower end is the source, unless the graph is directed and lacks that arc. */
struct triangle_run {
    struct run base;
    struct triangle_query query; /* As it will run: nothing in it is AUTO. */
    uint64_t triangles;          /* Found by the units run so far. */

    uint64_t units;            /* Of work; may be 0. */
    uint64_t first, next, end; /* Those of the piece in hand. */
    /* One slice: does units from `*next` on, for a few milliseconds but at least one, never past
     * `end`, and advances `*next`. Requires *next < end <= units. */
    bool (*count)(struct stream *stream, struct triangle_run *run, uint64_t *next, uint64_t end,
                  struct error *err);
};

/* The columns of the two tables, as in method.c. */
enum { VERTEX_COLUMN, VERTEX_TRIANGLES_COLUMN, CLUSTERING_COLUMN };
enum { SOURCE_COLUMN, TARGET_COLUMN, EDGE_TRIANGLES_COLUMN };

/* `degree` counts distinct neighbours in either direction. */
PORTABLE_FUNCTION double clustering_of(uint64_t triangles, uint64_t degree)
{
    uint64_t pairs = degree * (degree - 1) / 2;
    return pairs ? (double)triangles / (double)pairs : 0;
}

/* Ends an engine's open(), which has set `units` and `count`. Accepts NULL. */
struct run *triangles_opened(struct triangle_run *run);
/* These are the same for every struct job_impl. */
bool triangles_step(struct stream *stream, struct run *run, struct chunk *rows, struct error *err);
bool triangles_take(struct stream *stream, struct run *run, const struct job_piece *piece,
                    struct error *err);
bool triangles_split(struct stream *stream, struct run *run, struct job_piece *piece,
                     struct error *err);
