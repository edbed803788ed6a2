/* The lines of a METIS file: "VERTICES EDGES [FMT [NCON]]", then one for each vertex with its size,
 * its weights and its neighbours, counted from 1. A blank line is a vertex without any. */
#pragma once

#include "io/read/text/declared.h"

struct metis_header {
    struct declared vertices, edges;
    uint64_t leading; /* Numbers before a vertex's neighbours. */
    bool has_edge_weights;
};

/* Takes the first row off `lines`. False unless it is such a header; `row` is then that row. */
bool take_metis_header(struct lines *lines, struct metis_header *header, struct row *row);

/* A line that is being read. These have no limit on their length, since a hub's is long. */
struct metis_line {
    const struct metis_header *header;
    char *at;
    uint64_t number, vertex; /* Both from 1. */
};

/* Starts `line` at the first of `lines`, and moves them on. False if it is a comment. */
bool metis_line_begin(struct metis_line *line, struct lines *lines);

/* Once for each line that is no comment: passes over the vertex's size and weights. */
bool metis_skip_leading(struct metis_line *line, struct error *err);

/* `*neighbour` is 0 at the end of the line. `weight` is set only if the file has edge weights. */
bool metis_next_neighbour(struct metis_line *line, uint64_t *neighbour, struct field *weight,
                          struct error *err);
