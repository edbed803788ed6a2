/* What the methods that take a client's data have in common. */
#pragma once

#include "io/read/read.h"

#include <jansson.h>

enum choice input_choice(const json_t *params, const char *name);

/* False unless `value` is an integer or a string, which `id` then borrows. */
bool input_id(const json_t *value, struct id *id);

/* An id as a message shows it: an integer bare, and a name in quotes. */
struct quoted input_show_id(struct id id);

/* Inline rows. As in a file, whatever follows the values that are wanted is passed over. */
struct input_rows {
    const json_t *rows;
    const char *parameter, *example; /* For messages. */
};

/* `meaning` is for the message: "an id". */
bool input_row_id(const struct input_rows *rows, uint64_t index, size_t column, const char *meaning,
                  struct id *id, struct error *err);
/* Any number; the reader judges it. */
bool input_row_weight(const struct input_rows *rows, uint64_t index, size_t column, double *weight,
                      struct error *err);

/* Puts `source` before a complaint about content, and returns false. */
bool input_blame(struct error *err, const char *source);
/* The same, unless it starts with the parameter already. By that gqctl tells its files apart. */
bool input_blame_parameter(struct error *err, const char *parameter);
