#include "server/rpc/session.h"

#include "runtime/arithmetic.h"
#include "server/access/quota.h"
#include "server/rpc/validation.h"

#include <stdlib.h>
#include <unistd.h>

/* How long one client may keep the loop before the others get a turn. */
static const double TURN_MS = 0.5;

static void free_client(struct client *client)
{
    free(client->caller.peer);
    free(client);
}

/* Of the descriptors that have just arrived, closes those that the user may not have. */
static void shed_excess_fds(struct client *client)
{
    uint64_t most = client->caller.account->settings->user_descriptors,
             held = client->caller.account->descriptors;
    uint64_t room = minus(most, held);
    size_t arrived = connection_open_fds(client->connection) - client->counted_fds;
    if (arrived > room)
        connection_shed_fds(client->connection, arrived - room);
}

static void disconnect(struct client *client)
{
    connection_close(client->connection);
    client->connection = NULL;
    client->all->connections--;
    client->caller.account->connections--;
    client_recount(client);
}

/* Newest first, so that stopping one request does not start those that waited behind it. */
static void abandon_requests(struct client *client)
{
    while (!TAILQ_EMPTY(&client->abandonable))
        hook_fire(&client->abandonable, TAILQ_LAST(&client->abandonable, hooks));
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

static void dispatch_next(struct client *client)
{
    struct exchange *exchange = client->current;
    json_t *value = exchange_next(exchange);
    struct request *request = request_new(client, exchange, claimed_fds(value));
    if (!request) { /* No reply can be built either, so this hangs up. */
        exchange_answer(exchange, &(struct message){.incomplete = true});
        exchange_release(exchange);
        return;
    }
    struct error err;
    enum rpc_code code = validate_request(request, value, &err);
    if (code) {
        request_send_error(request, code, &err);
        request_free(request);
    } else {
        client->all->dispatch(request);
    }
}

/* False if there is none for now. */
static bool take_line(struct client *client)
{
    const char *line;
    size_t length;
    struct error err;
    size_t most_bytes = client->caller.account->settings->max_request_bytes;
    switch (connection_next_line(client->connection, most_bytes, &line, &length, &err)) {
    case ARRIVAL_LINE:
        exchange_open(client, line, length, sizeof(struct request));
        /* At once, so that a line which its user's budget could not count is freed in this turn. */
        if (client->current && !exchange_is_parsing(client->current))
            dispatch_next(client);
        return true;
    case ARRIVAL_TOO_LONG:
        error_set(&err, ERR_TOO_LARGE,
                  "a request line takes at most %zu bytes; pass bulk data by descriptor",
                  most_bytes);
        limit_blame(&err, LIMIT_REQUEST_BYTES);
        client_refuse_line(client, RPC_INVALID_REQUEST, &err);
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
        client_refuse_line(client, RPC_INVALID_REQUEST, &err);
    }
    client->input_done = connection_input_ended(client->connection);
    return false;
}

static void serve_requests(struct client *client)
{
    for (double until = now_ms() + TURN_MS;;) {
        if (client_is_gone(client))
            abandon_requests(client);
        if (!can_go_on(client))
            break;
        if (now_ms() > until) {
            client_wake(client);
            break;
        }
        if (client->current) {
            dispatch_next(client);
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
        hook_fire(&client->due, TAILQ_FIRST(&client->due));
    if (!TAILQ_EMPTY(&client->due))
        client_wake(client);
}

static void act(void *context)
{
    struct client *client = context;
    serve_due(client);
    serve_requests(client);
    while (!TAILQ_EMPTY(&client->gated_jobs) && client->bulk_jobs < BULK_JOBS_AT_ONCE &&
           !client_congested(client))
        hook_fire(&client->gated_jobs, TAILQ_FIRST(&client->gated_jobs));

    if (client->connection && client->input_done && !client->current) {
        bool all_sent =
            !client->unanswered_requests && !connection_unsent_bytes(client->connection);
        bool is_over =
            (all_sent || client_is_gone(client)) && !connection_undelivered_fds(client->connection);
        if (is_over || client->all->is_closing) {
            disconnect(client);
            abandon_requests(client);
        }
    }
    if (!client->connection && !client->exchanges) {
        TAILQ_REMOVE(&client->all->list, client, link);
        wakeups_forget(&client->all->wakeups, &client->wakeup);
        free_client(client);
    }
}

static void on_event(void *context)
{
    struct client *client = context;
    shed_excess_fds(client);
    client_recount(client);
    wakeups_serve(&client->all->wakeups, &client->wakeup);
}

void session_open(struct clients *clients, int fd, struct credentials *peer, bool takes_fds)
{
    struct account *account = peer ? accounts_get(clients->accounts, peer->uid) : NULL;
    struct client *client = account ? malloc(sizeof *client) : NULL;
    if (!client) {
        free(peer);
        close(fd);
        return;
    }
    *client = (struct client){.all = clients,
                              .caller = {peer, account, clients->catalog},
                              .takes_fds = takes_fds,
                              .allowance.limit = UNCOUNTED_REQUEST_BYTES,
                              .wakeup = {account, act, .client = client}};
    client->connection =
        connection_open(clients->loop, fd, &account->host_memory, on_event, client);
    if (!client->connection) {
        free_client(client);
        return;
    }
    TAILQ_INIT(&client->abandonable);
    TAILQ_INIT(&client->due);
    TAILQ_INIT(&client->gated_jobs);
    order_init(&client->order);
    TAILQ_INSERT_TAIL(&clients->list, client, link);

    struct error err;
    bool is_welcome = quota_check_connection(&client->caller, clients->connections, &err);
    clients->connections++;
    account->connections++;
    if (!is_welcome) {
        client_refuse_line(client, RPC_REFUSED, &err);
        client->input_done = true;
        act(client);
    }
}

bool sessions_have_answered_all(const struct clients *clients)
{
    const struct client *client;
    TAILQ_FOREACH (client, &clients->list, link)
        if (!client_is_gone(client) &&
            (client->unanswered_requests || connection_unsent_bytes(client->connection)))
            return false;
    return true;
}

void sessions_dismiss(struct clients *clients)
{
    struct client *client;
    TAILQ_FOREACH (client, &clients->list, link) {
        client->input_done = true;
        client_wake(client);
    }
}
