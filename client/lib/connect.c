#include "client/lib/deadline.h"
#include "client/lib/handle.h"

#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/un.h>
#include <unistd.h>

/* An empty variable counts as unset, and a set-user-id program does not trust its environment. */
static const char *setting(const char *name)
{
    const char *value = secure_getenv(name);
    return value && *value ? value : NULL;
}

void gqd_locate(struct socket_location *location, const char *given)
{
    location->user_path[0] = '\0';
    location->path = given ? given : setting("GQD_SOCKET");
    if (location->path)
        return;
    const char *directory = setting("XDG_RUNTIME_DIR");
    if (directory)
        snprintf(location->user_path, sizeof location->user_path, "%s/gqd.sock", directory);
    bool exists = directory && access(location->user_path, F_OK) == 0;
    location->path = exists ? location->user_path : "/run/gqd/gqd.sock";
}

/* Returns 0 or an errno value. A full backlog cannot be awaited with poll(), but a blocking
 * connect() waits for it and honours the send timeout. */
static int connect_within(int fd, const char *path, int timeout_ms)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    size_t length = strlen(path);
    if (length == 0 || length >= sizeof address.sun_path)
        return length ? ENAMETOOLONG : ENOENT;
    memcpy(address.sun_path, path, length + 1);

    struct deadline deadline = deadline_after(timeout_ms);
    for (int wait_ms; deadline_next_wait(&deadline, &wait_ms);) {
        /* The extra microsecond is because a limit of zero means none. */
        struct timeval limit = {wait_ms / 1000, wait_ms % 1000 * 1000 + 1};
        if (wait_ms >= 0 && setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof limit) != 0)
            return errno;
        if (connect(fd, (const struct sockaddr *)&address, sizeof address) == 0)
            return 0;
        if (errno != EINTR && errno != EAGAIN)
            return errno;
    }
    return ETIMEDOUT;
}

bool gqd_connect(struct gqd *gqd, const char *socket_path, int timeout_ms)
{
    gqd_hang_up(gqd);
    gqd_inbox_clear(gqd);
    struct socket_location location;
    gqd_locate(&location, socket_path);
    gqd->socket = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    int cause = gqd->socket < 0 ? errno : connect_within(gqd->socket, location.path, timeout_ms);
    if (cause == 0)
        return true;
    gqd_hang_up(gqd);
    bool fell_back = location.user_path[0] && location.path != location.user_path;
    gqd_fail(gqd, cause == ETIMEDOUT ? "deadline" : "cannot_connect",
             "cannot connect to %s: %s%s%s", location.path, strerror(cause),
             fell_back ? "; and there is no " : "", fell_back ? location.user_path : "");
    errno = cause;
    return false;
}
