/* Reads the bulk inputs that are not graphs. Runs off the loop thread. Like read_graph(), these
 * take plain or compressed input, report progress, and count their memory in `budget`. */
#pragma once

#include "graph/distribution.h"
#include "io/read/read.h"
#include "runtime/column.h"

struct number_array {
    enum number_type type;
    uint32_t count; /* At most MAX_ITEMS. */
    void *items;
    struct budget *budget;
};

/* A one-dimensional .npy file, or text: numbers apart by lines, commas or blanks, perhaps under a
 * header. A file's narrower numbers are widened to 32 bits. Text is NUMBER_INT64 if that holds it
 * all, else NUMBER_UINT64 if that does, else NUMBER_FLOAT64, which refuses an integer that it would
 * round. With `wanted`, text is instead read straight into that type, as by numbers_put(). On
 * failure `array` is left zeroed. */
bool read_numbers(const struct descriptor *input, const enum number_type *wanted,
                  struct budget *budget, struct control *control, struct number_array *array,
                  struct error *err);

/* Uninitialised items. On failure `array` is left zeroed. */
bool numbers_new(struct number_array *array, enum number_type type, uint64_t count,
                 struct budget *budget, struct error *err);
/* False if item `i` cannot have this value; except that a real may be rounded to NUMBER_FLOAT32. */
bool numbers_put(const struct number_array *array, uint32_t i, long double value,
                 bool value_is_real);
bool numbers_are_real(enum number_type type);
/* Such as "a 32-bit integer". */
const char *numbers_type_name(enum number_type type);
/* Says that `what`[i] is a value that `type` cannot hold. Returns false. */
bool numbers_refuse(const char *what, uint32_t i, long double value, bool value_is_real,
                    enum number_type type, struct error *err);
/* Fails, naming the item as `what`[i], if one would change its value; except that a real may be
 * rounded to NUMBER_FLOAT32. */
bool numbers_convert(struct number_array *array, enum number_type type, const char *what,
                     struct error *err);
/* Accepts a zeroed value, and leaves one. */
void numbers_free(struct number_array *array);

/* A distribution that owns its arrays. */
struct read_distribution {
    struct distribution shares;
    struct budget *budget;
    uint64_t bytes;
    uint64_t comment_lines; /* Of a file. */
};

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
/* Accepts a zeroed value, and leaves one. */
void read_distribution_free(struct read_distribution *distribution);
