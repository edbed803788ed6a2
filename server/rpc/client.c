#include "server/rpc/client.h"

#include "server/jobs/pipeline.h"
#include "server/rpc/exchange.h"
#include "server/server.h"

#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

/* How long one client may keep the loop before the others get a turn. */
static const double TURN_MS = 0.5;

static void on_closed(uv_handle_t *handle)
{
    free(handle->data);
}

static void disconnect(struct client *client)
{
    connection_close(client->connection);
    client->connection = NULL;
    client->server->connections--;
}

/* Newest first, so that stopping one request does not start those that waited behind it. */
static void abandon_requests(struct client *client)
{
    while (!TAILQ_EMPTY(&client->abandonable))
        request_abandon(TAILQ_LAST(&client->abandonable, abandonable_requests));
}

static bool is_gone(const struct client *client)
{
    return !client->connection || connection_hung_up(client->connection);
}

static bool has_room(const struct client *client)
{
    return client->unanswered_requests < PAUSE_UNANSWERED_REQUESTS &&
           client->unanswered_bytes < PAUSE_UNANSWERED_BYTES &&
           client->unanswered_fds < PAUSE_UNANSWERED_FDS && !client_congested(client);
}

static bool can_go_on(const struct client *client)
{
    if (client->awaits_roster)
        return false;
    return client->current ? !exchange_is_parsing(client->current)
                           : !client->input_done && has_room(client);
}

/* False if there is none for now. */
static bool take_line(struct client *client)
{
    const char *line;
    size_t length;
    struct error err;
    switch (connection_next_line(client->connection, &line, &length)) {
    case FRAME_LINE:
        exchange_open(client, line, length);
        return true;
    case FRAME_TOO_LONG:
        error_set(&err, ERR_TOO_LARGE,
                  "a request line takes at most %d bytes; pass bulk data by descriptor",
                  MAX_REQUEST_BYTES);
        exchange_refuse_line(client, RPC_INVALID_REQUEST, &err);
        return true;
    case FRAME_NONE:
        break;
    }
    if (connection_lost_fds(client->connection)) {
        error_set(&err, ERR_TOO_LARGE,
                  "descriptors were lost, so this connection ends: at most %d may wait for their "
                  "requests, and the daemon needs room to open them",
                  MAX_QUEUED_FDS);
        exchange_refuse_line(client, RPC_INVALID_REQUEST, &err);
    }
    client->input_done = connection_input_ended(client->connection);
    return false;
}

static void serve_requests(struct client *client)
{
    for (double until = now_ms() + TURN_MS;;) {
        if (is_gone(client))
            abandon_requests(client);
        if (!can_go_on(client))
            break;
        if (now_ms() > until) {
            client_wake(client);
            break;
        }
        if (client->current) {
            exchange_dispatch_next(client->current);
        } else if (!take_line(client) && !client->input_done) {
            client->stalled = false;
            return;
        }
    }
    client->stalled = true;
    if (client->connection)
        connection_pause(client->connection);
}

static void act(void *context)
{
    struct client *client = context;
    uv_idle_stop(&client->resumption);
    serve_requests(client);
    pipeline_open_gate(client);

    if (client->connection && client->input_done && !client->current) {
        bool all_sent =
            !client->unanswered_requests && !connection_unsent_bytes(client->connection);
        if (all_sent || is_gone(client) || client->server->stopping) {
            disconnect(client);
            abandon_requests(client);
        }
    }
    if (!client->connection && !client->exchanges) {
        TAILQ_REMOVE(&client->server->clients, client, link);
        uv_close((uv_handle_t *)&client->resumption, on_closed);
    }
}

static void on_resumption(uv_idle_t *idle)
{
    act(idle->data);
}

void client_wake(struct client *client)
{
    uv_idle_start(&client->resumption, on_resumption);
}

void client_dismiss(struct client *client)
{
    client->input_done = true;
    client_wake(client);
}

void client_accept(struct server *server, int fd)
{
    struct ucred peer;
    struct client *client = calloc(1, sizeof *client);
    if (!client || getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) != 0) {
        free(client);
        close(fd);
        return;
    }
    if (!(client->connection = connection_open(&server->loop, fd, act, client))) {
        free(client);
        return;
    }
    client->server = server;
    client->uid = peer.uid;
    uv_idle_init(&server->loop, &client->resumption);
    client->resumption.data = client;
    TAILQ_INIT(&client->abandonable);
    TAILQ_INIT(&client->gated_jobs);
    order_init(&client->order);
    TAILQ_INSERT_TAIL(&server->clients, client, link);

    if (++server->connections > MAX_CONNECTIONS) {
        struct error err;
        error_set(&err, ERR_BUSY, "the daemon takes at most %d connections; close one and retry",
                  MAX_CONNECTIONS);
        exchange_refuse_line(client, RPC_REFUSED, &err);
        client->input_done = true;
        act(client);
    }
}

void client_send(struct client *client, struct message *message)
{
    if (client->connection)
        connection_send(client->connection, message);
    else
        message_clear(message);
    if (is_gone(client))
        client_wake(client);
}

bool client_congested(const struct client *client)
{
    return client->connection && connection_unsent_bytes(client->connection) >= PAUSE_UNSENT_BYTES;
}

bool client_may_name_paths(const struct client *client, const char *parameter, struct error *err)
{
    return client->uid == geteuid() ||
           error_set(err, ERR_DENIED,
                     "a path in '%s' is for the daemon's own user only; pass a descriptor",
                     parameter);
}
