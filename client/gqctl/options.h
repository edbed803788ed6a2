#pragma once

#include "client/gqctl/status.h"

/* --KEY FILE, which means KEY=@FILE. */
struct file_option {
    const char *key, *path;
};

/* Every string points into argv. */
struct options {
    const char *socket_path; /* NULL to look for it. */
    const char *output;      /* -o, or NULL. */
    double max_seconds;      /* 0 for no limit. */
    bool json, dot, verbose, silent, show_errors, help, version;
    struct file_option *files;
    size_t file_count;
    const char **data; /* Each -d. */
    size_t data_count;
    const char **words; /* What is not an option: the command, then its arguments. */
    size_t word_count;
};

/* `options` needs options_free() even after a failure. */
enum status options_parse(struct options *options, int argc, char **argv);
void options_free(struct options *options);

void options_write_help(FILE *stream);
