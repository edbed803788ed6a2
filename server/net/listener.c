#include "server/net/listener.h"

#include "server/log.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

enum { ACCEPTS_PER_WAKE = 32, RETRY_MS = 250, SOCKET_TYPE = SOCK_STREAM | SOCK_CLOEXEC };

static void on_readable(uv_poll_t *poll, int status, int events);

static void resume(void *context)
{
    struct listener *listener = context;
    alarm_cancel(&listener->retry);
    uv_poll_start(&listener->poll, UV_READABLE, on_readable);
}

static void on_readable(uv_poll_t *poll, int status, int events)
{
    (void)status, (void)events;
    struct listener *listener = poll->data;
    for (int i = 0; i < ACCEPTS_PER_WAKE; i++) {
        int fd = accept4(listener->fd, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
        if (fd >= 0) {
            listener->on_accept(listener->owner, fd);
        } else if (errno == EAGAIN || errno == EINTR || errno == ECONNABORTED) {
            return;
        } else { /* Out of descriptors or memory: the socket stays readable, so rest. */
            log_line("cannot accept a connection for now: %s", strerror(errno));
            if ((listener->retry = alarm_set(poll->loop, RETRY_MS, 0, resume, listener)))
                uv_poll_stop(poll);
            return;
        }
    }
}

static bool remove_if_stale(const struct sockaddr_un *address, struct error *err)
{
    struct quoted name = quote_string(address->sun_path);
    struct stat existing;
    if (lstat(address->sun_path, &existing) != 0)
        return true;
    if (!S_ISSOCK(existing.st_mode))
        return error_set(err, ERR_EXISTS, "%s exists and is not a socket; choose another --socket",
                         name.text);
    int probe = socket(AF_UNIX, SOCKET_TYPE | SOCK_NONBLOCK, 0);
    bool stale = connect(probe, (const struct sockaddr *)address, sizeof *address) != 0 &&
                 errno == ECONNREFUSED;
    close(probe);
    if (!stale)
        return error_set(err, ERR_EXISTS,
                         "another daemon is using %s; stop it or choose another --socket",
                         name.text);
    unlink(address->sun_path);
    return true;
}

bool listener_open(struct listener *listener, uv_loop_t *loop, const char *path,
                   void (*on_accept)(void *owner, int fd), void *owner, struct error *err)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    if (path[0] == '\0' || strlen(path) >= sizeof address.sun_path)
        return error_set(err, ERR_INVALID_PARAMS, "a socket's path takes 1 to %zu bytes; got %s",
                         sizeof address.sun_path - 1, quote_string(path).text);
    strcpy(address.sun_path, path);
    if (!remove_if_stale(&address, err))
        return false;

    *listener = (struct listener){.path = path, .on_accept = on_accept, .owner = owner};
    listener->fd = socket(AF_UNIX, SOCKET_TYPE | SOCK_NONBLOCK, 0);
    /* Nobody can connect before listen(), so the mode is set in time. */
    if (listener->fd < 0 || bind(listener->fd, (struct sockaddr *)&address, sizeof address) != 0 ||
        chmod(path, S_IRUSR | S_IWUSR) != 0 || listen(listener->fd, SOMAXCONN) != 0 ||
        uv_poll_init(loop, &listener->poll, listener->fd) != 0) {
        error_set(err, ERR_STORAGE, "cannot listen on %s: %s; choose another --socket",
                  quote_string(path).text, strerror(errno));
        close(listener->fd);
        return false;
    }
    listener->poll.data = listener;
    resume(listener);
    return true;
}

void listener_close(struct listener *listener)
{
    unlink(listener->path);
    alarm_cancel(&listener->retry);
    uv_close((uv_handle_t *)&listener->poll, NULL);
    close(listener->fd);
}
