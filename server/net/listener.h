/* Accepts the connections that come to an endpoint. Loop thread only. */
#pragma once

#include "server/loop/timer.h"
#include "server/net/endpoint.h"

struct listener {
    uv_poll_t poll;
    struct endpoint *endpoint; /* NULL unless it is open. */
    struct timer *retry;
    void (*on_accept)(void *owner, int fd); /* Takes the descriptor, which is non-blocking. */
    void *owner;
};

/* `endpoint` must outlive it. */
bool listener_open(struct listener *listener, uv_loop_t *loop, struct endpoint *endpoint,
                   void (*on_accept)(void *owner, int fd), void *owner, struct error *err);
/* Closes the endpoint too. Accepts a listener that is zeroed or closed. */
void listener_close(struct listener *listener);
