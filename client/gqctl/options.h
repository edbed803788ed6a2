#pragma once

#include "client/gqctl/status.h"

/* Every string points into argv. */
struct options {
    const char *socket_path; /* NULL to look for it. */
    const char *output;      /* -o, or NULL. */
    double max_seconds;      /* 0 for no limit. */
    bool json, verbose, silent, show_errors, help, version;
    const char **data; /* Each -d. */
    size_t data_count;
    const char **words; /* What is not an option: the command, then its arguments. */
    size_t word_count;
};

/* `options` needs options_free() even after a failure. */
enum status options_parse(struct options *options, int argc, char **argv);
void options_free(struct options *options);

extern const char options_help[];
