#pragma once

#include <limits.h>

struct socket_location {
    const char *path;         /* May point at `user_path`, or into the environment. */
    char user_path[PATH_MAX]; /* Empty unless the runtime directory was looked in. */
};

/* Chooses the socket as gqd_connect() describes, without connecting. */
void gqd_locate(struct socket_location *location, const char *given);
