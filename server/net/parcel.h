/* The memory files of one table, on their way to a client as descriptors. */
#pragma once

#include "protocol/methods.h"
#include "server/loop/cleanup.h"
#include "server/users/accounts.h"

struct parcel {
    struct cleanup_queue *cleanup;
    struct account *account; /* Its host memory counts the parts' bytes. */
    const char *format;
    size_t count;
    struct part {
        int fd;
        uint64_t rows, bytes;
    } parts[MAX_REQUEST_FDS];
};

/* For one from malloc(). Loop thread only. Accepts NULL. */
void parcel_free(struct parcel *parcel);
