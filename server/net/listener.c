#include "server/net/listener.h"

#include "server/base/log.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>

enum {
    ACCEPTS_PER_WAKE = 32, /* So that a flood of connections cannot starve those that are open. */
    RETRY_MS = 250,        /* After running out of descriptors; each try that fails is logged. */
};

static void on_readable(uv_poll_t *poll, int status, int events);

static void resume(void *context)
{
    struct listener *listener = context;
    timer_cancel(&listener->retry);
    uv_poll_start(&listener->poll, UV_READABLE, on_readable);
}

static void on_readable(uv_poll_t *poll, int status, int events)
{
    (void)status, (void)events;
    struct listener *listener = poll->data;
    for (int i = 0; i < ACCEPTS_PER_WAKE; i++) {
        int fd = accept4(listener->endpoint->fd, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
        if (fd >= 0) {
            listener->on_accept(listener->owner, fd);
        } else if (errno == EAGAIN || errno == EINTR || errno == ECONNABORTED) {
            return;
        } else { /* Out of descriptors or memory: the socket stays readable, so rest. */
            log_warning("cannot accept a connection for now: %s", strerror(errno));
            if ((listener->retry = timer_start(poll->loop, RETRY_MS, 0, resume, listener)))
                uv_poll_stop(poll);
            return;
        }
    }
}

bool listener_open(struct listener *listener, uv_loop_t *loop, struct endpoint *endpoint,
                   void (*on_accept)(void *owner, int fd), void *owner, struct error *err)
{
    *listener = (struct listener){.on_accept = on_accept, .owner = owner};
    int status = uv_poll_init(loop, &listener->poll, endpoint->fd);
    if (status != 0)
        return error_set(err, ERR_STORAGE, "cannot listen on %s: %s",
                         quote_string(endpoint->path).text, uv_strerror(status));
    listener->endpoint = endpoint;
    listener->poll.data = listener;
    resume(listener);
    return true;
}

void listener_close(struct listener *listener)
{
    if (!listener->endpoint)
        return;
    timer_cancel(&listener->retry);
    uv_close((uv_handle_t *)&listener->poll, NULL);
    endpoint_close(listener->endpoint);
    listener->endpoint = NULL;
}
