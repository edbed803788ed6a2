/* Turns a user's file or inline edges into an edge list and its ids. Runs off the loop thread. */
#pragma once

#include "graph/edges.h"
#include "graph/weights.h"
#include "io/read/skipped_rows.h"
#include "runtime/budget.h"
#include "runtime/descriptor.h"

enum { READ_MAX_LINE_BYTES = 1 << 20, READ_COLUMN_NAME_BYTES = 128 };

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
};

/* How a file of labels is to be read, beside its encoding. */
struct label_options {
    bool escaped;
    enum choice comments;
    bool has_columns;
    struct column_choice columns[2]; /* The id and the label. */
};

struct column_used {
    uint32_t position;
    char name[READ_COLUMN_NAME_BYTES]; /* Empty unless it would choose this column in `columns`. */
};

enum read_warning {
    WARNING_FIRST_ROW,
    WARNING_MOST_SKIPPED,
    WARNING_STRAY_NAME,
    WARNING_MARKED_ROWS,
    WARNING_EDGE_LABELS,
    WARNING_HEADER_AMONG_EDGES,
    WARNING_HEADER_AMONG_LABELS,
    READ_WARNINGS
};

struct read_result {
    struct edge_list edges;
    struct ids *ids;          /* The caller may take it, leaving NULL. */
    struct property *labels;  /* Likewise; NULL if the graph has none. */
    struct property *weights; /* Likewise; NULL unless they were asked for. */
    enum choice both_ways; /* What REPEATS_AUTO found; CHOICE_AUTO if it had nothing to decide. */
    bool gives_labels;     /* It has rows of labels, though all may be blank. */

    /* What was decided; string literals or NULL where there is nothing to say. */
    const char *format;
    char separator[2]; /* " " stands for any run of blanks; empty for inline edges. */
    bool header;
    const char *encoding; /* That of the options, in which a file of labels is read too. */
    struct label_options label_options; /* For the caller to set before it reads labels. */
    char member[256];     /* The file that was taken from an archive, as UTF-8; or empty. */
    uint64_t title_lines; /* Passed over above the headers, other than comments and blank rows. */
    uint64_t headers_repeated; /* Passed over among the edges and the labels. */
    uint64_t comment_lines;    /* Likewise, if they are tables or adjacency lists. */
    char id_spaces[2][READ_COLUMN_NAME_BYTES]; /* The prefixes that a header gave; or empty. */
    bool has_label_columns;
    struct column_used label_columns[2];
    bool lost_edge_labels; /* The input has some, and they tell edges apart or may do. */
    struct column_used columns[3];
    size_t column_count; /* 0 unless it was a table. */
    bool skips_bad_rows; /* It was asked to, so `skipped` is worth telling even if empty. */
    struct skipped_rows skipped;
    char warnings[READ_WARNINGS][sizeof(struct quoted) + 200]; /* Sentences, or empty. */

    struct budget *budget; /* What `edges` is counted in. */
};

/* Reads from the descriptor's present position to its end, plain or compressed, and reports
 * progress to `control`. Memory is counted in `budget`, which must outlive the ids.
 * On failure `result` is left zeroed. */
bool read_graph(const struct descriptor *input, const struct read_options *options,
                struct budget *budget, struct control *control, struct read_result *result,
                struct error *err);

/* Gives edge `index` as two ids. A name whose text is an integer is that integer. */
typedef bool edge_getter(void *context, uint64_t index, struct id ends[2], struct error *err);

/* The same for `count` edges that are already in memory, asked for in order on this thread.
 * Errors call them `list`. */
bool read_inline(edge_getter *get, void *context, const char *list, uint64_t count, bool directed,
                 struct budget *budget, struct control *control, struct read_result *result,
                 struct error *err);

/* Gives the weight of edge `index`. */
typedef bool edge_weight_getter(void *context, uint64_t index, double *weight, struct error *err);

/* Sets `graph->weights` for the edges that read_inline() has just read. On failure, free `graph`.
 */
bool read_inline_weights(edge_weight_getter *get, void *context, const char *list,
                         enum repeats repeats, struct control *control, struct read_result *graph,
                         struct error *err);

/* These two set `graph->labels` from rows of id and label, replacing any that its format gave. A
 * vertex that no row names has no label. An id that is in no edge becomes an isolated vertex,
 * unless the format declared the vertices, when it is an error. On failure, free `graph`. */
bool read_labels(const struct descriptor *input, struct control *control, struct read_result *graph,
                 struct error *err);
/* `get` gives an id and a label, which if it is an integer stands for its decimal text. */
bool read_inline_labels(edge_getter *get, void *context, uint64_t count, struct control *control,
                        struct read_result *graph, struct error *err);
/* As read_labels(), but the input may be empty, and headers are told from rows by the `known` ids
 * and not the graph's, so that `graph` may be zeroed but for its budget. */
bool read_batch_labels(const struct descriptor *input, const struct ids *known,
                       struct control *control, struct read_result *graph, struct error *err);

/* Accepts a zeroed value, and leaves one. */
void read_result_free(struct read_result *result);
