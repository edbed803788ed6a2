/* Reads the bulk inputs that are not graphs. Runs off the loop thread. Like read_graph(), these
 * take plain or compressed input, report progress, and count their memory in `budget`. */
#pragma once

#include "io/read/values/distribution.h"
#include "io/read/values/numbers.h"
#include "runtime/descriptor.h"

/* A one-dimensional .npy file, an Arrow table of one column, or text: numbers apart by lines,
 * commas or blanks, perhaps under a header. A file's narrower numbers are widened to 32 bits. Text
 * is NUMBER_INT64 if that holds it all, else NUMBER_UINT64 if that does, else NUMBER_FLOAT64, which
 * refuses an integer that it would round. Given a type, text is instead read straight into that
 * type, as by numbers_put(). On failure `array` is left zeroed. */
bool read_numbers(const struct descriptor *input, struct number_options options,
                  struct budget *budget, struct control *control, struct number_array *array,
                  struct error *err);

/* Gives row `index` as an id and a weight. */
typedef bool weight_getter(void *context, uint64_t index, struct id *id, double *weight,
                           struct error *err);

/* Rows of id and weight, such as PageRank's own CSV. The weights of a repeated id add up. An
 * unknown id is ERR_NOT_FOUND; a negative or non-finite weight, or none above 0, is ERR_BAD_INPUT.
 * Messages name the parameter `what`. On failure `result` is left zeroed. */
bool read_distribution(const struct descriptor *input, const struct ids *ids, const char *what,
                       struct budget *budget, struct control *control,
                       struct read_distribution *result, struct error *err);
bool read_inline_distribution(weight_getter *get, void *context, uint64_t count,
                              const struct ids *ids, const char *what, struct budget *budget,
                              struct control *control, struct read_distribution *result,
                              struct error *err);
