/* What the user may tell a reader, and the limits on all inputs. */
#pragma once

#include "graph/ids.h"

enum { READ_MAX_LINE_BYTES = 1 << 20, READ_COLUMN_NAME_BYTES = 128 };

struct engine;

enum choice { CHOICE_AUTO, CHOICE_NO, CHOICE_YES };

/* What the rows of one edge make of their weights. */
enum repeats {
    /* They add up; but if an undirected input lists every edge both ways, and the rows u v come to
     * the same weight as the rows v u, only those of one way do. */
    REPEATS_AUTO,
    REPEATS_SUM,
    REPEATS_FIRST,
    /* A flag, for a batch. The rows that are to add up stay apart, each with an entry of its own.
     * Added to the present weight one by one, they round as they would have in a load. */
    REPEATS_APART = 4,
};

/* Its place among the chosen columns, after the source and the target. */
enum { WEIGHT_COLUMN = 2 };

/* By header name, or where `name` is NULL by position from 0. */
struct column_choice {
    const char *name;
    uint32_t position;
};

/* A zeroed value leaves every decision to the reader. */
struct read_options {
    const char *format;    /* A name in the table of read.c. */
    const char *encoding;  /* A name that iconv knows. NULL is UTF-8. */
    const char *separator; /* As the user gave it: one character, "tab" or "whitespace". */
    enum choice directed, header;
    enum choice comments; /* Whether a line that starts with # or % is one, even if like a row. */
    bool has_columns;
    struct column_choice columns[3]; /* Source, target and, with `has_weight_column`, weight. */
    bool has_weight_column;
    const char *prefixes[2]; /* For the ids of the source and the target column; either NULL. */
    bool escaped;            /* Ids have the apostrophe that CSV output puts before a formula. */
    bool skips_bad_rows;
    bool could_skip_bad_rows; /* The user can ask for that, so an error may suggest it. */
    bool is_pattern;          /* It comes with no parameters but its format and direction. */
    bool has_vertex_count;    /* Only for an array, whose ids are then below `vertex_count`. */
    uint32_t vertex_count;
    bool weighted;
    enum repeats repeats;
    /* Only for a batch: the ids of the graph that it changes, which tell a header from an edge. A
     * batch may be empty, and has no choice about `weighted`. */
    const struct ids *batch_for;
    bool may_leave_ids; /* See `has_bare_ids` of the result. */
    /* If not NULL, an engine with build_rows(). Work on the rows is left to it, in the result's
     * `rows`, if it can do that in `engine_bytes`. */
    struct engine *engine;
    uint64_t engine_bytes;
};

/* How a file of labels is to be read, beside its encoding. */
struct label_options {
    bool escaped;
    enum choice comments;
    bool has_columns;
    struct column_choice columns[2]; /* The id and the label. */
};

/* Ends the advice on an input that lacks the weights that are needed. */
static inline const char *weights_alternative(const struct read_options *options)
{
    return options->batch_for ? ", since the graph is weighted" : ", or leave weighted out";
}
