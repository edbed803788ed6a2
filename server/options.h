/* gqd's command line. */
#pragma once

#include "graph/error.h"

enum engine_choice { ENGINE_AUTO, ENGINE_GPU, ENGINE_CPU };

struct options {
    const char *socket_path; /* NULL for the usual place. */
    enum engine_choice engine;
    uint64_t memory_bytes; /* 0 leaves it to the engine. */
    int workers;           /* Likewise. */
    int idle_ms;
    char **command; /* Of --run, ending with NULL; or NULL. */
    bool wants_help, wants_version;
};

extern const char options_help[];

/* The options point into `argv`. */
bool options_parse(struct options *options, int argc, char **argv, struct error *err);

/* Such as "512M", "1.5GiB" or "4096". Units are powers of 1,024. False if it is none, or 0. */
bool options_parse_size(const char *text, uint64_t *bytes);
