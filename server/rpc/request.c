#include "server/rpc/request.h"

#include "server/access/quota.h"
#include "server/rpc/client.h"
#include "server/rpc/exchange.h"
#include "server/service/server.h"

#include <stdlib.h>

struct request *request_new(struct client *client, struct exchange *exchange)
{
    struct request *request = malloc(sizeof *request);
    if (request) {
        *request =
            (struct request){.server = client->server, .client = client, .exchange = exchange};
        client->unanswered_requests++;
    }
    return request;
}

void request_take_fds(struct request *request, size_t count)
{
    struct client *client = request->client;
    while (request->fd_count < count && connection_queued_fds(client->connection)) {
        int fd = client_take_fd(client);
        request->fds[request->fd_count++] = fd;
        request->shed_fds += fd < 0;
    }
    client->unanswered_fds += request->fd_count;
    client->account->descriptors += request->fd_count - request->shed_fds;
}

void request_on_abandon(struct request *request, void (*on_abandon)(void *context), void *context)
{
    struct abandonable_requests *list = &request->client->abandonable;
    if (request->on_abandon)
        TAILQ_REMOVE(list, request, abandon_link);
    request->on_abandon = on_abandon;
    request->abandon_context = context;
    if (on_abandon)
        TAILQ_INSERT_TAIL(list, request, abandon_link);
}

void request_abandon(struct request *request)
{
    void (*on_abandon)(void *) = request->on_abandon;
    void *context = request->abandon_context;
    request_on_abandon(request, NULL, NULL);
    on_abandon(context);
}

void request_on_turn(struct request *request, void (*on_turn)(void *context), void *context)
{
    struct client *client = request->client;
    if (request->on_turn)
        TAILQ_REMOVE(&client->due, request, turn_link);
    request->on_turn = on_turn;
    request->turn_context = context;
    if (!on_turn)
        return;
    TAILQ_INSERT_TAIL(&client->due, request, turn_link);
    client_wake(client);
}

void request_take_turn(struct request *request)
{
    void (*on_turn)(void *) = request->on_turn;
    void *context = request->turn_context;
    request_on_turn(request, NULL, NULL);
    on_turn(context);
}

static void send_answer(struct request *request, struct message *reply)
{
    struct client *client = request->client;
    request_on_abandon(request, NULL, NULL);
    request->answered = true;
    client->unanswered_requests--;
    client->unanswered_fds -= request->fd_count;
    exchange_answer(request->exchange, reply);
    if (client->stalled)
        client_wake(client);
}

void request_send_error_object(struct request *request, json_t *error)
{
    struct message reply = {0};
    if (request->id)
        reply_add_error(&reply, request->id, error);
    else
        json_decref(error);
    send_answer(request, &reply);
}

void request_send_error(struct request *request, enum rpc_code code, const struct error *err)
{
    counters_add_refusal(&request->server->counters, err);
    request_send_error_object(request, reply_error_object(code, err));
}

static bool check_room(const struct request *request, const struct message *reply,
                       struct error *err)
{
    if (!exchange_has_room(request->exchange, reply->bytes))
        return error_set(
            err, ERR_TOO_LARGE,
            "the replies on one line take at most %d bytes; send this request by itself",
            MAX_REPLY_BYTES);
    return reply->bytes <= SHORT_REPLY_BYTES ||
           (quota_check_unread(request->client, err) &&
            client_check_reply(request->client, reply->own_memory, err));
}

void request_send_result(struct request *request, struct result result)
{
    struct message reply = {0};
    if (request->id)
        reply_add_result(&reply, request->id, result);
    else
        json_decref(result.value);
    struct error err;
    /* A request that changed something must be told so, and its reply is short. */
    if (request->method->changes_graph || check_room(request, &reply, &err)) {
        send_answer(request, &reply);
        return;
    }
    message_clear(&reply);
    request_send_error(request, RPC_REFUSED, &err);
}

void request_free(struct request *request)
{
    for (size_t i = 0; i < request->fd_count; i++)
        if (request->fds[i] >= 0)
            cleanup_close_fd(&request->server->cleanup, request->fds[i]);
    request->client->account->descriptors -= request->fd_count - request->shed_fds;
    order_leave(&request->client->order, request);
    exchange_release(request->exchange);
    free(request);
}

void request_answer(struct request *request, json_t *result)
{
    request_send_result(request, (struct result){.value = result});
    request_free(request);
}

void request_refuse(struct request *request, const struct error *err)
{
    request_send_error(request, reply_code(err), err);
    request_free(request);
}
