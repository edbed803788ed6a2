/* Where results go. A regular file is written beside its place and renamed into it, so it is always
 * either the old file or the whole new one. Pipes and devices are written directly. */
#pragma once

#include "client/gqctl/status.h"
#include "protocol/extensions.h"

/* A zeroed value is closed. */
struct output {
    FILE *stream;
    const char *name;              /* For messages. */
    char *temporary, *destination; /* NULL when written directly. */
};

/* NULL and "-" are stdout. Keeps the pointer. At most one output may be open on a regular file. */
enum status output_open(struct output *output, const char *path);

/* As extension_output_format(), with a refusal reported as a mistake of usage. */
enum status output_choose_format(const char *path, enum output_kind kind, const char *given,
                                 const char **format);
/* As output_open(), unless the name promises what this kind of output is not. */
enum status output_open_for(struct output *output, const char *path, enum output_kind kind);

/* Whether output_open() would write `path` by renaming. */
bool output_is_renamed(const char *path);

/* If `fd` is a pipe, tries to make its two ends wake each other less often. */
void output_widen_pipe(int fd);

/* Closes the output and returns `status`, or a failure of its own if a write failed.
 * The file is put in place only if the status returned is STATUS_DONE. */
enum status output_close(struct output *output, enum status status);
