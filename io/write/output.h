/* A file that the daemon writes by name. A regular file is written under another name and then
 * renamed, so a job that fails leaves whatever was there. Not for the loop thread. */
#pragma once

#include "runtime/descriptor.h"

struct output_file {
    char *temporary, *destination; /* NULL for a pipe or device, which is written in place. */
};

/* Sets `to->fd`. On success output_close() must follow. */
bool output_open(struct output_file *file, struct descriptor *to, const char *path,
                 struct error *err);

/* Closes `to->fd`, and puts the file in place if it is `complete`. True if it is and all went well.
 * A zeroed `file` stands for a client's own descriptor. */
bool output_close(struct output_file *file, const struct descriptor *to, bool complete,
                  struct error *err);
