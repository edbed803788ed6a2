/* Reads and writes on a client's descriptor, which may stall for ever. Each wait ends when the job
 * is stopped or when nothing has moved for `idle_ms`. The descriptor's flags are shared with the
 * client, so they are left as they are. */
#pragma once

#include "runtime/control.h"

struct descriptor {
    int fd;
    int idle_ms;
    const struct control *control;
    uint64_t max_unpacked;  /* The bytes that a compressed input may hold; 0 for any number. */
    const int *later_parts; /* For an input in parts: the files that follow `fd`. */
    size_t later_count;
};

/* `access` is O_RDONLY or O_WRONLY. A descriptor from O_PATH is open for neither. */
bool descriptor_is_open_for(int fd, int access);

/* Reads at least one byte and at most `capacity`; `*length` is 0 only at the end of the input. */
bool descriptor_read(const struct descriptor *from, void *buffer, size_t capacity, size_t *length,
                     struct error *err);

/* Writes all of `bytes`. */
bool descriptor_write(const struct descriptor *to, const void *bytes, size_t length,
                      struct error *err);

/* open(2), which waits on a named pipe until it has a peer. Sets `opened->fd`. */
bool descriptor_open(struct descriptor *opened, const char *path, int flags, struct error *err);
