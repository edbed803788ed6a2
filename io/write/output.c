#include "io/write/output.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool fail_to_write(const char *path, struct error *err)
{
    return error_set(err, errno == EACCES ? ERR_DENIED : ERR_STORAGE, "cannot write %s: %s",
                     path ? quote_string(path).text : "the output", strerror(errno));
}

static void forget_names(struct output_file *file)
{
    free(file->temporary);
    free(file->destination);
    *file = (struct output_file){0};
}

static bool choose_names(struct output_file *file, const char *path)
{
    static atomic_uint serial;
    char *resolved = realpath(path, NULL); /* A symbolic link is followed, not replaced. */
    if (!(file->destination = resolved ? resolved : strdup(path)))
        return false;
    const char *slash = strrchr(file->destination, '/');
    char *temporary;
    if (asprintf(&temporary, "%.*s.gqd-partial-%d-%u",
                 slash ? (int)(slash + 1 - file->destination) : 0, file->destination, getpid(),
                 serial++) < 0)
        return false;
    file->temporary = temporary;
    return true;
}

bool output_open(struct output_file *file, struct descriptor *to, const char *path,
                 struct error *err)
{
    *file = (struct output_file){0};
    struct stat existing;
    bool exists = stat(path, &existing) == 0;
    if (exists && !S_ISREG(existing.st_mode))
        return descriptor_open(to, path, O_WRONLY, err);
    mode_t mode = exists ? existing.st_mode & ACCESSPERMS : DEFFILEMODE;
    if ((exists && access(path, W_OK) != 0) || !choose_names(file, path) ||
        (to->fd = open(file->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode)) < 0) {
        fail_to_write(path, err);
        forget_names(file);
        return false;
    }
    if (exists)
        fchmod(to->fd, mode); /* Undoes the umask. */
    return true;
}

bool output_close(struct output_file *file, const struct descriptor *to, bool complete,
                  struct error *err)
{
    if (close(to->fd) != 0 && errno != EINTR && complete)
        complete = fail_to_write(file->destination, err);
    if (file->temporary && complete && rename(file->temporary, file->destination) != 0)
        complete = fail_to_write(file->destination, err);
    if (file->temporary && !complete)
        unlink(file->temporary);
    forget_names(file);
    return complete;
}
