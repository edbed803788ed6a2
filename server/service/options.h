/* gqd's command line. */
#pragma once

#include "server/base/settings.h"

#include <stdio.h>

struct options {
    const char *values[SETTING_COUNT]; /* In the table's order; NULL where no flag was given. */
    const char *config_path;           /* Or NULL. */
    char **command;                    /* Of --run, ending with NULL; or NULL. */
    bool wants_check, wants_defaults, wants_help, wants_version;
};

/* The options point into `argv`. */
bool options_parse(struct options *options, int argc, char **argv, struct error *err);
/* Lays the flags over `settings`. */
bool options_apply(const struct options *options, struct settings *settings, struct error *err);

void options_print_help(FILE *out);
/* The text of config/gqd.conf. */
void options_print_defaults(FILE *out);
