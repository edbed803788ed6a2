#include "server/rpc/request.h"

#include "server/access/quota.h"

#include <stdlib.h>

const char *const graph_parameters[MAX_NAMED_GRAPHS] = {"graph", "pattern_graph"};

struct request *request_new(struct client *client, struct exchange *exchange, size_t fds)
{
    struct request *request = malloc(sizeof *request);
    if (!request)
        return NULL;
    *request = (struct request){.client = client, .caller = &client->caller, .exchange = exchange};
    client->unanswered_requests++;
    if (fds > MAX_REQUEST_FDS) {
        client_discard_fds(client, fds);
        return request;
    }
    while (request->fd_count < fds && connection_queued_fds(client->connection)) {
        int fd = client_take_fd(client);
        request->fds[request->fd_count++] = fd;
        request->shed_fds += fd < 0;
    }
    client->unanswered_fds += request->fd_count;
    client->caller.account->descriptors += request->fd_count - request->shed_fds;
    return request;
}

void request_enter_order(struct request *request, hook_fn *begin, void *context)
{
    const char *graphs[MAX_NAMED_GRAPHS];
    for (size_t i = 0; i < MAX_NAMED_GRAPHS; i++)
        graphs[i] = param_string(request->params, graph_parameters[i]);
    request->place.changes_graph = request->method->changes_graph;
    request->place.begin = begin;
    request->place.context = context;
    order_enter(&request->client->order, &request->place, graphs);
}

void request_on_abandon(struct request *request, hook_fn *on_abandon, void *context)
{
    hook_set(&request->client->abandonable, &request->on_abandon, on_abandon, context);
}

void request_on_turn(struct request *request, hook_fn *on_turn, void *context)
{
    hook_set(&request->client->due, &request->on_turn, on_turn, context);
    if (on_turn)
        client_wake(request->client);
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
    counters_add_refusal(request->client->all->counters, err);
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
           (quota_check_unread(request->caller->account, err) &&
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
            cleanup_close_fd(request->client->all->cleanup, request->fds[i]);
    request->caller->account->descriptors -= request->fd_count - request->shed_fds;
    order_leave(&request->client->order, &request->place);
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
