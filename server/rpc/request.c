#include "server/rpc/request.h"

#include "runtime/arithmetic.h"
#include "server/access/quota.h"

#include <inttypes.h>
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

bool request_open_parcel(struct request *request, size_t wanted_parts, struct error *err)
{
    struct account *account = request->caller->account;
    uint64_t most = account->settings->user_descriptors, room = minus(most, account->descriptors);
    if (!room) {
        error_set(err, ERR_BUSY,
                  "the daemon holds at most %" PRIu64
                  " descriptors for a user, and has none left for this table's memory files; read "
                  "the replies that are waiting, and send it again",
                  most);
        limit_blame(err, LIMIT_USER_DESCRIPTORS);
        return false;
    }
    if (!borrower_check(&account->borrower, err))
        return false;
    if (!(request->parcel = malloc(sizeof *request->parcel)))
        return error_no_host_memory(err);
    *request->parcel = (struct parcel){request->client->all->cleanup, account};
    request->most_parts = smaller(wanted_parts, divide_up(room, 2));
    account->descriptors += request->most_parts;
    return true;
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

/* In a copy of `result`, which it takes over: those that wait for the job get no descriptors. */
static json_t *with_parts(json_t *result, const struct parcel *parcel)
{
    json_t *copy = json_copy(result), *parts = json_array();
    json_decref(result);
    for (size_t i = 0; i < parcel->count; i++)
        json_array_append_new(parts, json_pack("{si so so}", "fd", (int)i, "rows",
                                               reply_count(parcel->parts[i].rows), "bytes",
                                               reply_count(parcel->parts[i].bytes)));
    bool is_whole = json_array_size(parts) == parcel->count;
    if (json_object_update_new(copy, json_pack("{ss so si}", "output_format", parcel->format,
                                               "parts", parts, "fds", (int)parcel->count)) == 0 &&
        is_whole)
        return copy;
    json_decref(copy);
    return NULL;
}

void request_send_result(struct request *request, struct result result)
{
    struct message reply = {0};
    if (request->parcel)
        result.value = with_parts(result.value, request->parcel);
    if (request->id)
        reply_add_result(&reply, request->id, result);
    else
        json_decref(result.value);
    if (request->parcel)
        message_attach(&reply, request->parcel);
    request->parcel = NULL;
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
    parcel_free(request->parcel);
    request->caller->account->descriptors -=
        request->fd_count - request->shed_fds + request->most_parts;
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
