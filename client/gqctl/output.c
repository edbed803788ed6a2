#include "client/gqctl/output.h"

#include "client/gqctl/signals.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Also by another name, such as /dev/stdout: renaming over it would cut the shell off from it. */
static bool is_stdout(const char *path)
{
    struct stat named, ours;
    return !path || strcmp(path, "-") == 0 ||
           (stat(path, &named) == 0 && fstat(STDOUT_FILENO, &ours) == 0 &&
            named.st_dev == ours.st_dev && named.st_ino == ours.st_ino);
}

bool output_is_renamed(const char *path)
{
    struct stat existing;
    return !is_stdout(path) && (stat(path, &existing) != 0 || S_ISREG(existing.st_mode));
}

/* The permissions that writing in place would leave. Fails where that would. */
static bool choose_mode(const char *path, mode_t *mode)
{
    struct stat existing;
    if (stat(path, &existing) == 0) {
        *mode = existing.st_mode & ACCESSPERMS;
        return access(path, W_OK) == 0;
    }
    mode_t mask = umask(0);
    umask(mask);
    *mode = DEFFILEMODE & ~mask;
    return errno == ENOENT;
}

/* Signals wait, so that there is no moment at which the file exists unguarded. */
static int create_guarded(char *name_template)
{
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    int fd = mkstemp(name_template);
    if (fd >= 0)
        signals_guard_file(name_template);
    sigprocmask(SIG_SETMASK, &before, NULL);
    return fd;
}

/* On failure errno says why. */
static FILE *open_temporary(struct output *output, const char *path)
{
    mode_t mode;
    if (!choose_mode(path, &mode))
        return NULL;
    char *resolved = realpath(path, NULL); /* A symbolic link is followed, not replaced. */
    output->destination = resolved ? resolved : strdup(path);
    if (!output->destination)
        return NULL;
    const char *slash = strrchr(output->destination, '/');
    int directory_length = slash ? (int)(slash + 1 - output->destination) : 0;
    char *temporary;
    if (asprintf(&temporary, "%.*s.gqctl-partial-XXXXXX", directory_length, output->destination) <
        0)
        return NULL;
    int fd = create_guarded(temporary);
    if (fd < 0) {
        free(temporary);
        return NULL;
    }
    output->temporary = temporary;
    fchmod(fd, mode); /* Some file systems have no modes. */
    FILE *stream = fdopen(fd, "w");
    if (!stream)
        close(fd);
    return stream;
}

static enum status fail_to_write(const struct output *output)
{
    return fail(STATUS_FAILED, "cannot write %s: %s", output->name, strerror(errno));
}

enum status output_open(struct output *output, const char *path)
{
    if (is_stdout(path)) {
        *output = (struct output){.stream = stdout, .name = "standard output"};
        return STATUS_DONE;
    }
    *output = (struct output){.name = path};
    output->stream = output_is_renamed(path) ? open_temporary(output, path) : fopen(path, "w");
    return output->stream ? STATUS_DONE : output_close(output, fail_to_write(output));
}

enum status output_choose_format(const char *path, enum output_kind kind, const char *given,
                                 const char **format)
{
    struct name_refusal refusal;
    *format = extension_output_format(path, kind, given, &refusal);
    if (*format)
        return STATUS_DONE;
    bool is_table = kind == OUTPUT_TABLE || kind == OUTPUT_GRAPH;
    return fail(STATUS_USAGE, "%s%s", refusal.text,
                is_table ? ", or one that ends in .parquet" : "");
}

enum status output_open_for(struct output *output, const char *path, enum output_kind kind)
{
    const char *format;
    *output = (struct output){0};
    enum status status = output_choose_format(path, kind, NULL, &format);
    return status == STATUS_DONE ? output_open(output, path) : status;
}

void output_widen_pipe(int fd)
{
    enum { PIPE_BYTES = 1 << 20 }; /* The most that Linux gives a user by default. */
    if (fcntl(fd, F_GETPIPE_SZ) < PIPE_BYTES)
        fcntl(fd, F_SETPIPE_SZ, PIPE_BYTES);
}

static bool finish_writing(FILE *stream)
{
    bool ok = fflush(stream) == 0 && !ferror(stream);
    return (stream == stdout || fclose(stream) == 0) && ok;
}

enum status output_close(struct output *output, enum status status)
{
    if (output->stream && !finish_writing(output->stream) && status == STATUS_DONE)
        status = fail_to_write(output);
    if (output->temporary) {
        if (status == STATUS_DONE && rename(output->temporary, output->destination) != 0)
            status = fail_to_write(output);
        if (status != STATUS_DONE)
            unlink(output->temporary);
        signals_guard_file(NULL);
    }
    free(output->temporary);
    free(output->destination);
    *output = (struct output){0};
    return status;
}
