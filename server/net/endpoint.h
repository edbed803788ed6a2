/* A listening Unix socket: one that the daemon has made, or one that systemd has passed it. */
#pragma once

#include "runtime/error.h"

#include <sys/un.h>

struct endpoint {
    int fd;            /* Non-blocking; -1 if there is none. */
    bool is_inherited; /* The path is systemd's, which keeps listening when we stop. */
    char path[sizeof((struct sockaddr_un *)0)->sun_path + 1];
};

/* Only the daemon's user may connect, and `group` unless that is NO_GROUP. Replaces a socket that a
 * dead daemon left behind, but nothing else. Messages name `flag` as the thing to change. */
bool endpoint_create(struct endpoint *endpoint, const char *path, uint64_t group, const char *flag,
                     struct error *err);
/* Takes `fd`, which must be a listening Unix stream socket. */
bool endpoint_inherit(struct endpoint *endpoint, int fd, struct error *err);
/* Whether its mode lets in anyone but its owner and root. */
bool endpoint_is_shared(const struct endpoint *endpoint);
/* Removes the socket unless it was inherited. Accepts one that is closed. */
void endpoint_close(struct endpoint *endpoint);
