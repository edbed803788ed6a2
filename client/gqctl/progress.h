/* A progress bar on stderr, which must be a terminal. Quick jobs never show it. */
#pragma once

#include "client/gqctl/pace.h"

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

struct progress_bar {
    int64_t started_ms;
    bool drawn;
    char phase[32]; /* That `pace` is of. */
    struct pace pace;
};

struct progress_bar progress_start(void);

/* A gqd_progress_fn, whose context is the bar. */
bool progress_update(const json_t *progress, void *context);

/* Erases the bar. */
void progress_finish(struct progress_bar *bar);
