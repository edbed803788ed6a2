/* Turns a user's file or inline edges into an edge list and its ids. Runs off the loop thread. */
#pragma once

#include "io/read/result.h"
#include "runtime/descriptor.h"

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
 * unless the format declared the vertices, when it is an error. On failure, free `graph`.
 *
 * `batch_for` is NULL except for a batch, which may be empty. Those ids then tell a header from a
 * row, and `graph` may be zeroed but for its budget. */
bool read_labels(const struct descriptor *input, const struct ids *batch_for,
                 struct control *control, struct read_result *graph, struct error *err);
/* `get` gives an id and a label, which if it is an integer stands for its decimal text. */
bool read_inline_labels(edge_getter *get, void *context, uint64_t count, struct control *control,
                        struct read_result *graph, struct error *err);
