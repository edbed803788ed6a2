/* Turns a user's file or inline edges into an edge list and its ids. Runs off the loop thread. */
#pragma once

#include "graph/budget.h"
#include "graph/descriptor.h"
#include "graph/edges.h"
#include "graph/ids.h"
#include "graph/labels.h"
#include "graph/weights.h"

enum { READ_MAX_LINE_BYTES = 1 << 20, READ_MAX_ID_BYTES = 4096 };

enum choice { CHOICE_AUTO, CHOICE_NO, CHOICE_YES };

/* By header name, or where `name` is NULL by position from 0. */
struct column_choice {
    const char *name;
    uint32_t position;
};

/* A zeroed value leaves every decision to the reader. */
struct read_options {
    const char *format;    /* "edgelist", "csv", "mtx", "tve" or "lad". */
    const char *separator; /* As the user gave it: one character, "tab" or "whitespace". */
    enum choice directed, header;
    bool has_columns;
    struct column_choice columns[3]; /* Source, target and, with `has_weight_column`, weight. */
    bool has_weight_column;
    bool weighted;
    enum repeats repeats;
};

struct read_result {
    struct edge_list edges;
    struct ids *ids;         /* The caller may take it, leaving NULL. */
    struct labels *labels;   /* Likewise; NULL if the graph has none. */
    struct weights *weights; /* Likewise; NULL unless they were asked for. */

    /* What was decided; string literals or NULL where there is nothing to say. */
    const char *format;
    char separator[2]; /* " " stands for any run of blanks; empty for inline edges. */
    bool header;
    uint64_t title_lines; /* Passed over above the header, other than comments and blank rows. */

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

/* The same for `count` edges that are already in memory, asked for in order on this thread. */
bool read_inline(edge_getter *get, void *context, uint64_t count, bool directed,
                 struct budget *budget, struct control *control, struct read_result *result,
                 struct error *err);

/* Gives the weight of edge `index`. */
typedef bool edge_weight_getter(void *context, uint64_t index, double *weight, struct error *err);

/* Sets `graph->weights` for the edges that read_inline() has just read. On failure, free `graph`.
 */
bool read_inline_weights(edge_weight_getter *get, void *context, enum repeats repeats,
                         struct control *control, struct read_result *graph, struct error *err);

/* These two set `graph->labels` from rows of id and label, replacing any that its format gave. A
 * vertex that no row names has no label. An id that is in no edge becomes an isolated vertex,
 * unless the format declared the vertices, when it is an error. On failure, free `graph`. */
bool read_labels(const struct descriptor *input, struct control *control, struct read_result *graph,
                 struct error *err);
/* `get` gives an id and a label, which if it is an integer stands for its decimal text. */
bool read_inline_labels(edge_getter *get, void *context, uint64_t count, struct control *control,
                        struct read_result *graph, struct error *err);

/* Accepts a zeroed value, and leaves one. */
void read_result_free(struct read_result *result);
