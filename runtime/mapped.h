/* A client's bytes, mapped where they lie and not read. */
#pragma once

#include "runtime/control.h"

enum { MAX_MAPPED_RUNS = 16 };

/* Starts zeroed. The runs follow one another. */
struct mapped {
    size_t count;
    struct mapped_run {
        const char *bytes;
        size_t start, length; /* Among all the bytes. */
    } runs[MAX_MAPPED_RUNS];
};

/* The rest of a file. False unless this is a memory file that is sealed and has no holes. Any other
 * could change or raise SIGBUS, or make the daemon allocate its pages. The mapping outlives the
 * descriptor. */
bool mapped_add(struct mapped *mapped, int fd, uint64_t offset, size_t length);
bool mapped_copy(const struct mapped *mapped, void *to, const struct control *control,
                 struct error *err);
/* Leaves it zeroed. */
void mapped_free(struct mapped *mapped);
