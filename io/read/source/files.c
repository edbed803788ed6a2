#include "io/read/source/files.h"

#include "runtime/arithmetic.h"
#include "runtime/counted.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct part {
    int fd;
    off_t start;
    uint64_t size; /* From `start`. */
};

struct files {
    const struct control *control;
    uint64_t size;
    size_t count;
    struct part parts[];
};

/* False unless it is a regular file. */
static bool measure(struct part *part)
{
    struct stat status;
    if (part->start < 0 || fstat(part->fd, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    part->size = minus((uint64_t)status.st_size, (uint64_t)part->start);
    return true;
}

static bool add_part(struct files *files, int fd, bool must_be_file, struct error *err)
{
    struct part *part = &files->parts[files->count++];
    *part = (struct part){fd, lseek(fd, 0, SEEK_CUR), 0};
    if (!measure(part) && must_be_file)
        return error_set(err, ERR_INVALID_PARAMS,
                         "part %zu of the input is not a regular or memory file; send a pipe as "
                         "the whole input, without 'parts'",
                         files->count - 1);
    files->size += part->size;
    return files->size <= INT64_MAX ||
           error_set(err, ERR_TOO_LARGE, "the parts of the input are larger than a file can be");
}

struct files *files_open(const struct descriptor *input, struct budget *budget, struct error *err)
{
    size_t count = 1 + input->later_count;
    struct files *files = counted_alloc(budget, sizeof *files + count * sizeof(struct part), err);
    if (!files)
        return NULL;
    files->control = input->control;
    for (size_t i = 0; i < count; i++) {
        if (!add_part(files, i ? input->later_parts[i - 1] : input->fd, count > 1, err)) {
            counted_free(files);
            return NULL;
        }
    }
    return files;
}

uint64_t files_size(const struct files *files)
{
    return files->size;
}

static bool refuse_changed(struct error *err)
{
    return error_set(err, ERR_BAD_INPUT,
                     "the file changed size while it was read; load it once it is complete");
}

bool files_read(const struct files *files, uint64_t offset, char *buffer, size_t capacity,
                size_t *length, struct error *err)
{
    size_t wanted = smaller(minus(files->size, offset), capacity);
    const struct part *part = files->parts;
    for (*length = 0; *length < wanted;) {
        if (!control_check(files->control, err))
            return false;
        for (; offset >= part->size; part++)
            offset -= part->size;
        ssize_t got =
            pread(part->fd, buffer + *length, smaller(wanted - *length, part->size - offset),
                  part->start + (off_t)offset);
        if (got == 0)
            return refuse_changed(err);
        if (got < 0 && errno != EINTR)
            return error_set(err, ERR_BAD_INPUT, "cannot read the input: %s", strerror(errno));
        if (got > 0) {
            *length += (size_t)got;
            offset += (size_t)got;
        }
    }
    return true;
}

bool files_map(const struct files *files, uint64_t offset, struct mapped *mapped)
{
    for (const struct part *part = files->parts; part < files->parts + files->count; part++) {
        if (offset < part->size &&
            !mapped_add(mapped, part->fd, (uint64_t)part->start + offset, part->size - offset)) {
            mapped_free(mapped);
            return false;
        }
        offset = minus(offset, part->size);
    }
    return true;
}

bool files_finish(const struct files *files, struct error *err)
{
    for (const struct part *part = files->parts; part < files->parts + files->count; part++) {
        struct part now = *part;
        lseek(part->fd, part->start + (off_t)part->size, SEEK_SET);
        if (!measure(&now) || now.size != part->size)
            return refuse_changed(err);
    }
    return true;
}
