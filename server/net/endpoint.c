#include "server/net/endpoint.h"

#include "server/base/settings.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <systemd/sd-daemon.h>
#include <unistd.h>

enum { SOCKET_TYPE = SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK };

static bool refuse_taken(const char *path, struct error *err)
{
    return error_set(err, ERR_EXISTS, "another daemon is using %s; stop it or choose another",
                     quote_string(path).text);
}

static bool refuse_with_errno(const char *path, struct error *err)
{
    return error_set(err, ERR_STORAGE, "cannot listen on %s: %s; choose another",
                     quote_string(path).text, strerror(errno));
}

/* A socket looks stale between bind() and listen(), so one daemon at a time may be there. The
 * holder removes the lock's file, which makes a lock on a file that has lost its name worthless. */
static int lock_path(const char *path, const char *lock_name, struct error *err)
{
    int fd = open(lock_name, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (fd < 0) {
        refuse_with_errno(path, err);
        return -1;
    }
    struct stat file;
    if (flock(fd, LOCK_EX | LOCK_NB) == 0 && fstat(fd, &file) == 0 && file.st_nlink > 0)
        return fd;
    close(fd);
    refuse_taken(path, err);
    return -1;
}

static bool remove_if_stale(const struct sockaddr_un *address, struct error *err)
{
    struct stat existing;
    if (lstat(address->sun_path, &existing) != 0)
        return true;
    if (!S_ISSOCK(existing.st_mode))
        return error_set(err, ERR_EXISTS, "%s exists and is not a socket; choose another",
                         quote_string(address->sun_path).text);
    int probe = socket(AF_UNIX, SOCKET_TYPE, 0);
    bool stale = connect(probe, (const struct sockaddr *)address, sizeof *address) != 0 &&
                 (errno == ECONNREFUSED || errno == ENOENT);
    close(probe);
    if (!stale)
        return refuse_taken(address->sun_path, err);
    unlink(address->sun_path);
    return true;
}

static bool set_access(const char *path, uint64_t group, struct error *err)
{
    mode_t mode = S_IRUSR | S_IWUSR | (group == NO_GROUP ? 0 : S_IRGRP | S_IWGRP);
    if (group != NO_GROUP && lchown(path, (uid_t)-1, (gid_t)group) != 0)
        return error_set(err, ERR_DENIED,
                         "cannot give %s to group %u: %s; the daemon's user must be a member of "
                         "--socket-group",
                         quote_string(path).text, (gid_t)group, strerror(errno));
    return chmod(path, mode) == 0 || refuse_with_errno(path, err);
}

/* Nobody can connect before listen(), so the mode is set in time. */
static int listen_at(const struct sockaddr_un *address, uint64_t group, struct error *err)
{
    const char *path = address->sun_path;
    int fd = socket(AF_UNIX, SOCKET_TYPE, 0);
    if (fd < 0 || bind(fd, (const struct sockaddr *)address, sizeof *address) != 0)
        refuse_with_errno(path, err);
    else if (set_access(path, group, err) &&
             (listen(fd, SOMAXCONN) == 0 || refuse_with_errno(path, err)))
        return fd;
    else
        unlink(path);
    if (fd >= 0)
        close(fd);
    return -1;
}

bool endpoint_create(struct endpoint *endpoint, const char *path, uint64_t group, const char *flag,
                     struct error *err)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    *endpoint = (struct endpoint){.fd = -1};
    if (path[0] == '\0' || strlen(path) >= sizeof address.sun_path)
        return error_set(err, ERR_INVALID_PARAMS, "a socket's path takes 1 to %zu bytes; got %s",
                         sizeof address.sun_path - 1, quote_string(path).text);
    strcpy(address.sun_path, path);
    strcpy(endpoint->path, path);

    char lock_name[sizeof address.sun_path + sizeof ".lock"];
    snprintf(lock_name, sizeof lock_name, "%s.lock", address.sun_path);
    int lock = lock_path(path, lock_name, err);
    if (lock >= 0) {
        if (remove_if_stale(&address, err))
            endpoint->fd = listen_at(&address, group, err);
        unlink(lock_name);
        close(lock);
    }
    if (endpoint->fd < 0 && err->kind != ERR_DENIED)
        error_set(err, err->kind, "%s %s", err->message, flag);
    return endpoint->fd >= 0;
}

bool endpoint_inherit(struct endpoint *endpoint, int fd, struct error *err)
{
    struct sockaddr_un address = {0};
    *endpoint = (struct endpoint){.fd = fd, .is_inherited = true};
    if (sd_is_socket_unix(fd, SOCK_STREAM, 1, NULL, 0) <= 0 ||
        getsockname(fd, (struct sockaddr *)&address, &(socklen_t){sizeof address}) != 0 ||
        fcntl(fd, F_SETFL, O_NONBLOCK) != 0)
        return error_set(err, ERR_INVALID_PARAMS,
                         "descriptor %d from systemd is not a listening Unix stream socket; the "
                         "socket unit needs ListenStream=PATH and Accept=no",
                         fd);
    memcpy(endpoint->path, address.sun_path, sizeof address.sun_path);
    if (endpoint->path[0] == '\0')
        endpoint->path[0] = '@'; /* As systemd writes an abstract address. */
    return true;
}

bool endpoint_is_shared(const struct endpoint *endpoint)
{
    struct stat file;
    return stat(endpoint->path, &file) != 0 || file.st_mode & (S_IWGRP | S_IWOTH);
}

/* The name goes first: while we listen, no other daemon can have put its own socket there. */
void endpoint_close(struct endpoint *endpoint)
{
    if (endpoint->fd < 0)
        return;
    if (!endpoint->is_inherited)
        unlink(endpoint->path);
    close(endpoint->fd);
    endpoint->fd = -1;
}
