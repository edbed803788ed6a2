#include "server/http/http.h"

#include "server/service/server.h"

#include <errno.h>
#include <netinet/in.h>
#include <string.h>
#include <unistd.h>

/* How long calls may take to send their last replies at closing, since a peer may have stalled. */
enum { LAST_REPLIES_MS = 1000 };

static bool listen_on_loopback(struct endpoint *endpoint, uint16_t port, struct error *err)
{
    struct sockaddr_in address = {
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    int fd = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    /* Or a restart would have to wait for the last scrape's connection to time out. */
    if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) != 0 ||
        bind(fd, (struct sockaddr *)&address, sizeof address) != 0 || listen(fd, SOMAXCONN) != 0) {
        error_set(err, ERR_STORAGE, "cannot listen on 127.0.0.1:%u: %s; choose another --http-port",
                  port, strerror(errno));
        close(fd);
        return false;
    }
    *endpoint = (struct endpoint){.fd = fd};
    return true;
}

bool http_open(struct http *http, struct server *server, struct error *err)
{
    uint16_t port = (uint16_t)server->settings->http_port;
    struct endpoint *socket = &server->sockets->http;
    if (socket->fd >= 0 && !(http->on_socket = site_open(server, socket, true, err)))
        return false;
    return !port || (listen_on_loopback(&http->port, port, err) &&
                     (http->on_port = site_open(server, &http->port, false, err)));
}

void http_stop_accepting(struct http *http)
{
    site_stop_accepting(http->on_socket);
    site_stop_accepting(http->on_port);
}

bool http_is_idle(const struct http *http)
{
    return site_is_idle(http->on_socket);
}

static void give_up(void *has_patience)
{
    *(bool *)has_patience = false;
}

void http_close(struct http *http, uv_loop_t *loop)
{
    bool has_patience = true;
    struct timer *deadline =
        timer_start(loop, LAST_REPLIES_MS, LAST_REPLIES_MS, give_up, &has_patience);
    while (deadline && has_patience && !http_is_idle(http))
        uv_run(loop, UV_RUN_ONCE);
    timer_cancel(&deadline);
    site_close(http->on_socket);
    site_close(http->on_port);
    http->on_socket = http->on_port = NULL;
}
