/* The edges and labels that graph.load and graph.update read, and the parameters that say how. */
#pragma once

#include "server/methods/input.h"

/* On the loop. Refuses the parameters that describe a file, for a request that has none. */
bool graph_input_check_inline(const json_t *params, struct error *err);
/* Likewise for `encoding` and the others that a file of labels is enough for. */
bool graph_input_check_encoding(const json_t *params, bool has_edge_file, struct error *err);

/* As a message would name it, a parameter that speaks of weights, unless `weighted` is given too.
 * Otherwise NULL. */
const char *graph_input_unused_weight_option(const json_t *params);

/* `weighted` stands in for the parameter of that name. */
struct read_options graph_input_options(const json_t *params, bool weighted);

/* In the read stage: the edges of `parameter`, inline or by descriptor. Free `edges` even after a
 * failure. */
bool graph_input_read(struct job *job, const char *parameter, const struct read_options *options,
                      struct read_result *edges);

/* Tells `graph` how the request's file of labels is to be read. */
void graph_input_prepare_labels(const json_t *params, struct read_result *graph);

/* The parameter `labels`, and an edge_getter for those rows. */
struct input_rows graph_input_label_rows(const json_t *params);
bool graph_input_get_label(void *rows, uint64_t index, struct id pair[2], struct error *err);

/* What the reader decided. */
json_t *graph_input_describe(const struct read_result *edges);
/* The part of that which a file of labels can have too. */
json_t *graph_input_describe_doubts(const struct read_result *input);
