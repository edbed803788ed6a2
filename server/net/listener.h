/* The daemon's Unix socket, which only its own user may connect to. Loop thread only. */
#pragma once

#include "graph/error.h"
#include "server/loop/alarm.h"

struct listener {
    uv_poll_t poll;
    int fd;
    const char *path;
    struct alarm *retry;
    void (*on_accept)(void *owner, int fd); /* Takes the descriptor, which is non-blocking. */
    void *owner;
};

/* Replaces a socket that a dead daemon left behind, but nothing else. `path` must outlive it. */
bool listener_open(struct listener *listener, uv_loop_t *loop, const char *path,
                   void (*on_accept)(void *owner, int fd), void *owner, struct error *err);
/* Removes the socket. */
void listener_close(struct listener *listener);
