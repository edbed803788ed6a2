/* Where the daemon listens: on what systemd has passed it, or else where the settings say. */
#pragma once

#include "server/base/settings.h"
#include "server/net/endpoint.h"

struct sockets {
    struct endpoint rpc;
    /* The inherited socket named "http", or else that of http-socket. Its fd is -1 for neither. */
    struct endpoint http;
    char private_directory[PATH_MAX]; /* Made for --run, or empty. */
};

/* With `is_private`, the usual place is a new directory. Call sockets_close() even if it fails. */
bool sockets_open(struct sockets *sockets, const struct settings *settings, bool is_private,
                  struct error *err);
void sockets_close(struct sockets *sockets);
