#include "server/http/site.h"

#include "server/access/quota.h"
#include "server/http/bridge.h"
#include "server/http/metrics.h"
#include "server/http/respond.h"
#include "server/service/health.h"
#include "server/service/server.h"
#include "server/users/credentials.h"

#include <stdlib.h>
#include <unistd.h>

/* Anyone on the machine can reach the port, which does not say who they are. So past this many
 * connections the oldest gives way, and idle ones cannot shut out a health check. */
enum { MAX_PORT_CONNECTIONS = 256, PORT_IDLE_SECONDS = 10 };

struct peer {
    int fd;
    struct account *account; /* NULL on the port. */
    struct bridge *bridge;   /* During a call of /rpc. */
    TAILQ_ENTRY(peer) link;
};

struct site {
    struct server *server;
    bool is_unix;
    struct listener listener;
    struct MHD_Daemon *daemon;
    uv_poll_t poll;
    uv_timer_t timer;
    int open_handles;
    TAILQ_HEAD(, peer) peers; /* Oldest first. */
    size_t connections, calls;
};

static void on_timer(uv_timer_t *timer);

static void run(void *context)
{
    struct site *site = context;
    MHD_run(site->daemon);
    MHD_UNSIGNED_LONG_LONG ms;
    if (MHD_get_timeout(site->daemon, &ms) == MHD_YES)
        uv_timer_start(&site->timer, on_timer, ms, 0);
    else
        uv_timer_stop(&site->timer);
}

static void on_timer(uv_timer_t *timer)
{
    run(timer->data);
}

static void on_ready(uv_poll_t *poll, int status, int events)
{
    (void)status, (void)events;
    run(poll->data);
}

static struct account *account_of(struct site *site, int fd)
{
    struct credentials *user = credentials_read(fd);
    struct server *server = site->server;
    struct account *account = user ? accounts_get(&server->accounts, user->uid) : NULL;
    free(user);
    return account;
}

/* NULL if memory is short. */
static struct peer *add_peer(struct site *site, struct MHD_Connection *connection)
{
    int fd = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
    struct peer *peer = calloc(1, sizeof *peer);
    if (!peer || (site->is_unix && !(peer->account = account_of(site, fd)))) {
        free(peer);
        return NULL;
    }
    peer->fd = fd;
    TAILQ_INSERT_TAIL(&site->peers, peer, link);
    site->connections++;
    if (site->is_unix) {
        peer->account->connections++;
        uint64_t idle_seconds = (site->server->settings->idle_ms + 999) / 1000;
        MHD_set_connection_option(connection, MHD_CONNECTION_OPTION_TIMEOUT,
                                  (unsigned)idle_seconds);
    }
    return peer;
}

static void on_connection(void *context, struct MHD_Connection *connection, void **slot,
                          enum MHD_ConnectionNotificationCode code)
{
    struct site *site = context;
    struct peer *peer = *slot;
    if (code == MHD_CONNECTION_NOTIFY_STARTED) {
        *slot = add_peer(site, connection);
    } else if (peer) {
        if (peer->account)
            peer->account->connections--;
        site->connections--;
        TAILQ_REMOVE(&site->peers, peer, link);
        free(peer);
    }
}

/* Before libmicrohttpd has the connection, so the response is written by hand. */
static void turn_away(struct site *site, int fd, const char *who, enum limit limit)
{
    char refusal[160];
    int length = snprintf(refusal, sizeof refusal,
                          "HTTP/1.1 429 Too Many Requests\r\nConnection: close\r\n\r\n"
                          "%s is at the limit of %s\n",
                          who, limit_settings[limit]);
    site->server->counters.refusals[limit]++;
    send(fd, refusal, (size_t)length, MSG_NOSIGNAL);
    close(fd);
}

static void take_connection(struct site *site, int fd)
{
    struct sockaddr_storage address;
    socklen_t length = sizeof address;
    getsockname(fd, (struct sockaddr *)&address, &length); /* Only its family matters. */
    MHD_add_connection(site->daemon, fd, (struct sockaddr *)&address, length);
    run(site);
}

static void on_accept(void *context, int fd)
{
    struct site *site = context;
    struct server *server = site->server;
    struct account *account = site->is_unix ? account_of(site, fd) : NULL;
    if (!site->is_unix && site->connections >= MAX_PORT_CONNECTIONS)
        shutdown(TAILQ_FIRST(&site->peers)->fd, SHUT_RDWR); /* libmicrohttpd then closes it. */
    if (site->is_unix && (!account || account->connections >= server->settings->user_connections))
        turn_away(site, fd, "this user", LIMIT_USER_CONNECTIONS);
    else if (site->is_unix && !quota_allows_connection(account, site->connections))
        turn_away(site, fd, "this socket", LIMIT_CONNECTIONS);
    else
        take_connection(site, fd);
}

static enum MHD_Result answer_health(struct server *server, struct MHD_Connection *connection)
{
    struct error why;
    char line[sizeof why.message + 1];
    bool is_up =
        health_check(server, &why) &&
        (!server->pipeline.is_draining || error_set(&why, ERR_BUSY, "the daemon is stopping"));
    snprintf(line, sizeof line, "%s\n", is_up ? "ok" : why.message);
    return http_answer(connection, is_up ? MHD_HTTP_OK : MHD_HTTP_SERVICE_UNAVAILABLE, line);
}

static enum MHD_Result answer_metrics(struct server *server, struct MHD_Connection *connection)
{
    char *page = metrics_page(server);
    enum MHD_Result result =
        http_respond(connection, MHD_HTTP_OK, METRICS_TYPE, page ? http_text(page) : NULL);
    free(page);
    return result;
}

static enum MHD_Result refuse_method(struct MHD_Connection *connection, const char *allowed)
{
    struct MHD_Response *response = http_text("/rpc takes POST; /metrics and /healthz take GET\n");
    if (response)
        MHD_add_response_header(response, MHD_HTTP_HEADER_ALLOW, allowed);
    return http_respond(connection, MHD_HTTP_METHOD_NOT_ALLOWED, HTTP_TEXT_TYPE, response);
}

static enum MHD_Result begin_call(struct site *site, struct MHD_Connection *connection, void **call)
{
    const char *declared =
        MHD_lookup_connection_value(connection, MHD_HEADER_KIND, MHD_HTTP_HEADER_CONTENT_LENGTH);
    if (declared && strtoull(declared, NULL, 10) > site->server->settings->max_request_bytes) {
        site->server->counters.refusals[LIMIT_REQUEST_BYTES]++;
        return http_answer(connection, MHD_HTTP_CONTENT_TOO_LARGE,
                           "the body is larger than max-request-bytes\n");
    }
    struct peer *peer =
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
    if (!peer || !(peer->bridge = bridge_open(&site->server->clients, connection, run, site)))
        return http_answer(connection, MHD_HTTP_SERVICE_UNAVAILABLE,
                           "the daemon is short of memory or descriptors; retry\n");
    site->calls++;
    *call = peer;
    return MHD_YES;
}

static enum MHD_Result on_request(void *context, struct MHD_Connection *connection,
                                  const char *path, const char *method, const char *version,
                                  const char *upload, size_t *upload_bytes, void **call)
{
    (void)version;
    struct site *site = context;
    if (*call)
        return bridge_serve(((struct peer *)*call)->bridge, upload, upload_bytes);
    if (strcmp(path, "/rpc") == 0 && site->is_unix)
        return strcmp(method, "POST") == 0 ? begin_call(site, connection, call)
                                           : refuse_method(connection, "POST");
    bool wants_metrics = strcmp(path, "/metrics") == 0;
    if (!wants_metrics && strcmp(path, "/healthz") != 0)
        return http_answer(connection, MHD_HTTP_NOT_FOUND,
                           "there are /metrics, /healthz and, on the Unix socket only, /rpc\n");
    if (strcmp(method, "GET") != 0 && strcmp(method, "HEAD") != 0)
        return refuse_method(connection, "GET, HEAD");
    return (wants_metrics ? answer_metrics : answer_health)(site->server, connection);
}

static void on_request_end(void *context, struct MHD_Connection *connection, void **call,
                           enum MHD_RequestTerminationCode how)
{
    (void)connection, (void)how;
    struct peer *peer = *call;
    if (!peer)
        return;
    bridge_close(peer->bridge);
    peer->bridge = NULL;
    *call = NULL;
    ((struct site *)context)->calls--;
}

static void on_closed(uv_handle_t *handle)
{
    struct site *site = handle->data;
    if (--site->open_handles == 0)
        free(site);
}

struct site *site_open(struct server *server, struct endpoint *endpoint, bool is_unix,
                       struct error *err)
{
    struct site *site = calloc(1, sizeof *site);
    if (!site) {
        error_no_host_memory(err);
        return NULL;
    }
    site->server = server;
    site->is_unix = is_unix;
    TAILQ_INIT(&site->peers);
    /* on_accept() limits connections, since libmicrohttpd's own limit cannot be reloaded. */
    site->daemon = MHD_start_daemon(
        MHD_USE_EPOLL | MHD_USE_NO_LISTEN_SOCKET | MHD_ALLOW_SUSPEND_RESUME, 0, NULL, NULL,
        on_request, site, MHD_OPTION_NOTIFY_COMPLETED, on_request_end, site,
        MHD_OPTION_NOTIFY_CONNECTION, on_connection, site, MHD_OPTION_CONNECTION_LIMIT, UINT_MAX,
        MHD_OPTION_CONNECTION_TIMEOUT, PORT_IDLE_SECONDS, MHD_OPTION_END);
    if (!site->daemon ||
        uv_poll_init(&server->loop, &site->poll,
                     MHD_get_daemon_info(site->daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd) != 0) {
        if (site->daemon)
            MHD_stop_daemon(site->daemon);
        free(site);
        error_set(err, ERR_BUSY, "cannot start serving HTTP: memory or descriptors are short");
        return NULL;
    }
    uv_timer_init(&server->loop, &site->timer);
    site->poll.data = site->timer.data = site;
    site->open_handles = 2;
    uv_poll_start(&site->poll, UV_READABLE, on_ready);
    if (listener_open(&site->listener, &server->loop, endpoint, on_accept, site, err))
        return site;
    site_close(site);
    return NULL;
}

void site_stop_accepting(struct site *site)
{
    if (site)
        listener_close(&site->listener);
}

bool site_is_idle(const struct site *site)
{
    return !site || !site->calls;
}

void site_close(struct site *site)
{
    if (!site)
        return;
    /* libuv finishes closing handles newest first, so the listener's goes before the site does. */
    uv_close((uv_handle_t *)&site->poll, on_closed);
    uv_close((uv_handle_t *)&site->timer, on_closed);
    listener_close(&site->listener);
    struct peer *peer;
    TAILQ_FOREACH (peer, &site->peers, link)
        if (peer->bridge)
            bridge_abandon(peer->bridge);
    MHD_stop_daemon(site->daemon);
}
