#include "server/rpc/client.h"

#include "runtime/arithmetic.h"

static size_t reply_memory(const struct client *client)
{
    return client->batched_memory +
           (client->connection ? connection_unsent_memory(client->connection) : 0);
}

static size_t beyond_allowance(size_t reply_memory)
{
    return minus(reply_memory, UNCOUNTED_REPLY_BYTES);
}

/* A short reply cannot be refused. If the budget has no room for it, the client counts as
 * congested, and no more of its requests are read. */
static void recount_replies(struct client *client)
{
    struct budget *budget = &client->caller.account->host_memory;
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
           budget_check(&client->caller.account->host_memory, wanted - client->counted_reply_memory,
                        "the reply", err);
}

struct budget *client_count(struct client *client, size_t bytes, struct error *err)
{
    struct budget *budget = bytes <= budget_left(&client->allowance)
                                ? &client->allowance
                                : &client->caller.account->host_memory;
    return budget_take(budget, bytes, "this request", err) ? budget : NULL;
}

void client_recount(struct client *client)
{
    size_t fds = client->connection ? connection_open_fds(client->connection) : 0;
    size_t unsent = client->connection ? connection_unsent_bytes(client->connection) : 0;
    size_t undelivered = client->connection ? connection_undelivered_fds(client->connection) : 0;
    client->caller.account->descriptors +=
        fds - client->counted_fds + undelivered - client->counted_undelivered_fds;
    client->counted_undelivered_fds = undelivered;
    client->caller.account->unread_bytes += unsent - client->counted_unsent_bytes;
    client->counted_fds = fds;
    client->counted_unsent_bytes = unsent;
    recount_replies(client);
}

void client_refuse_line(struct client *client, enum rpc_code code, const struct error *err)
{
    struct message reply = {0};
    counters_add_refusal(client->all->counters, err);
    reply_add_error(&reply, NULL, reply_error_object(code, err));
    message_add_string(&reply, "\n");
    client_send(client, &reply);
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
    client_refuse_line(client, RPC_REFUSED, &why);
}

void client_wake(struct client *client)
{
    wakeups_add(&client->all->wakeups, &client->wakeup);
}

void client_send(struct client *client, struct message *message)
{
    if (client->connection)
        connection_send(client->connection, message);
    else
        message_clear(message);
    client_recount(client);
    if (client_is_gone(client))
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

void client_discard_fds(struct client *client, size_t count)
{
    while (count-- && connection_queued_fds(client->connection)) {
        int fd = client_take_fd(client);
        if (fd >= 0)
            cleanup_close_fd(client->all->cleanup, fd);
    }
}

bool client_is_gone(const struct client *client)
{
    return !client->connection || connection_hung_up(client->connection);
}
