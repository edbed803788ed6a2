#include "server/rpc/client.h"

#include "server/access/quota.h"
#include "server/jobs/pipeline.h"
#include "server/rpc/exchange.h"
#include "server/service/server.h"

#include <stdlib.h>
#include <unistd.h>

/* How long one client may keep the loop before the others get a turn. */
static const double TURN_MS = 0.5;

static void free_client(struct client *client)
{
    free(client->peer);
    free(client);
}

static size_t reply_memory(const struct client *client)
{
    return client->batched_memory +
           (client->connection ? connection_unsent_memory(client->connection) : 0);
}

static size_t beyond_allowance(size_t reply_memory)
{
    return reply_memory > UNCOUNTED_REPLY_BYTES ? reply_memory - UNCOUNTED_REPLY_BYTES : 0;
}

/* A short reply cannot be refused. Where it does not fit, the client is given no more. */
static void recount_replies(struct client *client)
{
    struct budget *budget = &client->account->host_memory;
    size_t wanted = beyond_allowance(reply_memory(client)), counted = client->counted_reply_memory;
    if (wanted < counted)
        budget_give(budget, counted - wanted);
    client->has_uncounted_replies =
        wanted > counted && !budget_take(budget, wanted - counted, "", &(struct error){0});
    if (!client->has_uncounted_replies)
        client->counted_reply_memory = wanted;
}

bool client_check_reply(const struct client *client, size_t memory, struct error *err)
{
    size_t wanted = beyond_allowance(reply_memory(client) + memory);
    return wanted <= client->counted_reply_memory ||
           budget_check(&client->account->host_memory, wanted - client->counted_reply_memory,
                        "the reply", err);
}

struct budget *client_count(struct client *client, size_t bytes, struct error *err)
{
    struct budget *budget = bytes <= budget_left(&client->allowance)
                                ? &client->allowance
                                : &client->account->host_memory;
    return budget_take(budget, bytes, "this request", err) ? budget : NULL;
}

void client_recount(struct client *client)
{
    size_t fds = client->connection ? connection_open_fds(client->connection) : 0;
    size_t unsent = client->connection ? connection_unsent_bytes(client->connection) : 0;
    client->account->descriptors += fds - client->counted_fds;
    client->account->unread_bytes += unsent - client->counted_unsent_bytes;
    client->counted_fds = fds;
    client->counted_unsent_bytes = unsent;
    recount_replies(client);
}

/* Of the descriptors that have just arrived, closes those that the user may not have. */
static void shed_excess_fds(struct client *client)
{
    uint64_t most = client->server->settings->user_descriptors, held = client->account->descriptors;
    uint64_t room = most > held ? most - held : 0;
    size_t arrived = connection_open_fds(client->connection) - client->counted_fds;
    if (arrived > room)
        connection_shed_fds(client->connection, arrived - room);
}

static void disconnect(struct client *client)
{
    connection_close(client->connection);
    client->connection = NULL;
    client->server->connections--;
    client->account->connections--;
    client_recount(client);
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
    if (client->awaits_list_reply)
        return false;
    return client->current ? !exchange_is_parsing(client->current)
                           : !client->input_done && has_room(client);
}

/* Nobody can tell which of the queued descriptors were that line's, and the next request must not
 * take them for its own. */
void client_refuse_unparsed(struct client *client, const struct error *err)
{
    struct error why = *err;
    if (client->connection && connection_queued_fds(client->connection)) {
        error_append(&why, "; descriptors were waiting, so this connection ends");
        client->input_done = true;
    }
    exchange_refuse_line(client, RPC_REFUSED, &why);
}

/* False if there is none for now. */
static bool take_line(struct client *client)
{
    const char *line;
    size_t length;
    struct error err;
    size_t most_bytes = client->server->settings->max_request_bytes;
    switch (connection_next_line(client->connection, most_bytes, &line, &length, &err)) {
    case ARRIVAL_LINE:
        exchange_open(client, line, length);
        return true;
    case ARRIVAL_TOO_LONG:
        error_set(&err, ERR_TOO_LARGE,
                  "a request line takes at most %zu bytes; pass bulk data by descriptor",
                  most_bytes);
        limit_blame(&err, LIMIT_REQUEST_BYTES);
        exchange_refuse_line(client, RPC_INVALID_REQUEST, &err);
        return true;
    case ARRIVAL_OVER_BUDGET:
        client_refuse_unparsed(client, &err);
        return true;
    case ARRIVAL_NONE:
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

static void serve_due(struct client *client)
{
    if (TAILQ_EMPTY(&client->due))
        return;
    for (double until = now_ms() + TURN_MS; !TAILQ_EMPTY(&client->due) && now_ms() < until;)
        request_take_turn(TAILQ_FIRST(&client->due));
    if (!TAILQ_EMPTY(&client->due))
        client_wake(client);
}

void client_act(struct client *client)
{
    serve_due(client);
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
        wakeups_forget(&client->server->wakeups, client);
        free_client(client);
    }
}

static void on_event(void *context)
{
    struct client *client = context;
    shed_excess_fds(client);
    client_recount(client);
    wakeups_serve(&client->server->wakeups, client);
}

void client_wake(struct client *client)
{
    wakeups_add(&client->server->wakeups, client);
}

void client_dismiss(struct client *client)
{
    client->input_done = true;
    client_wake(client);
}

void client_accept(struct server *server, int fd)
{
    client_accept_as(server, fd, credentials_read(fd));
}

void client_accept_as(struct server *server, int fd, struct credentials *peer)
{
    struct client *client = peer ? calloc(1, sizeof *client) : NULL;
    if (!client ||
        !(client->account = accounts_get(&server->accounts, peer->uid, &server->host_memory))) {
        free(client);
        free(peer);
        close(fd);
        return;
    }
    client->peer = peer;
    if (!(client->connection = connection_open(&server->loop, fd, &client->account->host_memory,
                                               on_event, client))) {
        free_client(client);
        return;
    }
    client->server = server;
    client->allowance.limit = UNCOUNTED_REQUEST_BYTES;
    TAILQ_INIT(&client->abandonable);
    TAILQ_INIT(&client->due);
    TAILQ_INIT(&client->gated_jobs);
    order_init(&client->order);
    TAILQ_INSERT_TAIL(&server->clients, client, link);

    struct error err;
    bool is_welcome = quota_check_connection(client, &err);
    server->connections++;
    client->account->connections++;
    if (!is_welcome) {
        exchange_refuse_line(client, RPC_REFUSED, &err);
        client->input_done = true;
        client_act(client);
    }
}

void client_send(struct client *client, struct message *message)
{
    if (client->connection)
        connection_send(client->connection, message);
    else
        message_clear(message);
    client_recount(client);
    if (is_gone(client))
        client_wake(client);
}

bool client_congested(const struct client *client)
{
    size_t unsent = client->connection ? connection_unsent_bytes(client->connection) : 0;
    return unsent >= PAUSE_UNSENT_BYTES || (unsent && client->has_uncounted_replies);
}

int client_take_fd(struct client *client)
{
    int fd = connection_take_fd(client->connection);
    client_recount(client);
    return fd;
}
