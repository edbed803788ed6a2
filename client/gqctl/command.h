/* How the method table appears on the command line. Names and arguments follow from the table, so
 * a new method needs nothing here. */
#pragma once

#include "client/gqctl/status.h"
#include "protocol/methods.h"

/* The method with this full or short name, or NULL. */
const struct method *command_find(const char *name);

/* The command that an unknown `name` was probably meant to be, or NULL. */
const char *command_guess(const char *name);
enum status command_fail_unknown(const char *name);

/* The command that --dot goes with. */
const char *command_that_draws(void);

/* The parameters that may be given without a key: those that are required, or that have an
 * alternative. NULL past the last. */
const struct param *command_argument(const struct method *method, size_t index);

/* Whether a word without a key names a file in the place of `param`. */
bool command_argument_is_file(const struct param *param);

/* The parameter that @FILE stands for in the place of `param`, or NULL. */
const struct param *command_file_alternative(const struct method *method,
                                             const struct param *param);

/* Such as "load GRAPH FILE". */
struct synopsis {
    char text[128];
};
struct synopsis command_synopsis(const struct method *method);
