#include "server/net/sockets.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <systemd/sd-daemon.h>
#include <unistd.h>

static const char *variable(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

static bool inherit_one(struct sockets *sockets, int fd, const char *name, struct error *err)
{
    struct endpoint *endpoint = strcmp(name, "http") == 0 ? &sockets->http : &sockets->rpc;
    if (endpoint->fd >= 0)
        return error_set(err, ERR_INVALID_PARAMS,
                         "systemd passed too many sockets; gqd takes one, and one more with "
                         "FileDescriptorName=http");
    return endpoint_inherit(endpoint, fd, err);
}

static bool inherit(struct sockets *sockets, struct error *err)
{
    char **names = NULL;
    int count = sd_listen_fds_with_names(true, &names);
    bool ok =
        count >= 0 || error_set(err, ERR_INVALID_PARAMS,
                                "cannot take the sockets of LISTEN_FDS: %s", strerror(-count));
    for (int i = 0; i < count; i++) {
        ok = ok && inherit_one(sockets, SD_LISTEN_FDS_START + i, names[i], err);
        free(names[i]);
    }
    free(names);
    return ok;
}

static bool create_rpc(struct sockets *sockets, const struct settings *settings, bool is_private,
                       struct error *err)
{
    const char *path = settings->socket[0] ? settings->socket : NULL;
    const char *directory = variable("XDG_RUNTIME_DIR");
    if (!path && is_private) {
        snprintf(sockets->private_directory, PATH_MAX, "%s/gqd-XXXXXX", P_tmpdir);
        if (!(directory = mkdtemp(sockets->private_directory)))
            return error_set(err, ERR_STORAGE, "cannot make a directory in %s: %s; give --socket",
                             P_tmpdir, strerror(errno));
    } else if (!path && !(path = variable("GQD_SOCKET")) && !directory) {
        directory = "/run/gqd";
        mkdir(directory, 0755); /* If this fails, so does listening, which says why. */
    }
    char place[PATH_MAX + sizeof "/gqd.sock"];
    snprintf(place, sizeof place, "%s%s", path ? path : directory, path ? "" : "/gqd.sock");
    return endpoint_create(&sockets->rpc, place, settings->socket_group, "--socket", err);
}

bool sockets_open(struct sockets *sockets, const struct settings *settings, bool is_private,
                  struct error *err)
{
    *sockets = (struct sockets){.rpc.fd = -1, .http.fd = -1};
    return inherit(sockets, err) &&
           (sockets->rpc.fd >= 0 || create_rpc(sockets, settings, is_private, err)) &&
           (sockets->http.fd >= 0 || !settings->http_socket[0] ||
            endpoint_create(&sockets->http, settings->http_socket, settings->socket_group,
                            "--http-socket", err));
}

void sockets_close(struct sockets *sockets)
{
    endpoint_close(&sockets->rpc);
    endpoint_close(&sockets->http);
    if (sockets->private_directory[0])
        rmdir(sockets->private_directory);
}
