#include "server/methods/dispatch.h"

#include "jobs/table.h"
#include "protocol/spelling.h"
#include "server/jobs/pipeline.h"
#include "server/methods/handlers.h"
#include "server/rpc/client.h"
#include "server/rpc/exchange.h"
#include "server/service/server.h"

#include <inttypes.h>
#include <string.h>

static const struct {
    void (*handle)(struct request *request);
    const struct job_type *job_type;
} handlers[BUILTIN_METHODS + JOB_COUNT] = {
    [METHOD_SERVER_INFO] = {.handle = handle_server_info},
    [METHOD_SERVER_STATS] = {.handle = handle_server_stats},
    [METHOD_RPC_DISCOVER] = {.handle = handle_rpc_discover},
    [METHOD_GRAPH_LOAD] = {.job_type = &load_job},
    [METHOD_GRAPH_GENERATE] = {.job_type = &generate_job},
    [METHOD_GRAPH_UPDATE] = {.job_type = &update_graph_job},
    [METHOD_GRAPH_INFO] = {.handle = handle_graph_info},
    [METHOD_GRAPH_LIST] = {.handle = handle_graph_list},
    [METHOD_GRAPH_DROP] = {.handle = handle_graph_drop},
    [METHOD_GRAPH_EXPORT] = {.job_type = &export_job},
    [BUILTIN_METHODS + JOB_triangles] = {.job_type = &triangles_job},
    [BUILTIN_METHODS + JOB_match] = {.job_type = &match_job},
    [BUILTIN_METHODS + JOB_pagerank] = {.job_type = &pagerank_job},
    [BUILTIN_METHODS + JOB_rank_list] = {.job_type = &rank_list_job},
    [BUILTIN_METHODS + JOB_rank_tree] = {.job_type = &rank_tree_job},
    [BUILTIN_METHODS + JOB_sort] = {.job_type = &sort_keys_job},
    [METHOD_JOB_LIST] = {.handle = handle_job_list},
    [METHOD_JOB_STATUS] = {.handle = handle_job_status},
    [METHOD_JOB_WAIT] = {.handle = handle_job_wait},
    [METHOD_JOB_CANCEL] = {.handle = handle_job_cancel},
};

size_t claimed_fds(const json_t *value)
{
    double count = json_number_value(json_object_get(json_object_get(value, "params"), "fds"));
    return count < 0 ? 0 : count > MAX_QUEUED_FDS ? MAX_QUEUED_FDS : (size_t)count;
}

void dispatch_discard(struct client *client, size_t count)
{
    while (count-- && connection_queued_fds(client->connection)) {
        int fd = client_take_fd(client);
        if (fd >= 0)
            cleanup_close_fd(&client->server->cleanup, fd);
    }
}

static bool is_valid_id(const json_t *id)
{
    return json_is_number(id) || json_is_null(id) ||
           (json_is_string(id) && json_string_length(id) <= MAX_ID_BYTES);
}

static bool check_envelope(json_t *value, struct error *err)
{
    if (!json_is_object(value))
        return error_set(err, ERR_INVALID_REQUEST,
                         "a request is an object with jsonrpc, id, method and params");
    const char *key;
    json_t *member;
    json_object_foreach (value, key, member)
        if (strcmp(key, "jsonrpc") && strcmp(key, "id") && strcmp(key, "method") &&
            strcmp(key, "params"))
            return error_set(err, ERR_INVALID_REQUEST,
                             "a request has no member %s; parameters go inside 'params'",
                             quote_string(key).text);
    const char *protocol = json_string_value(json_object_get(value, "jsonrpc"));
    if (!protocol || strcmp(protocol, "2.0") != 0)
        return error_set(err, ERR_INVALID_REQUEST, "a request needs \"jsonrpc\":\"2.0\"");
    json_t *id = json_object_get(value, "id");
    if (id && !is_valid_id(id))
        return error_set(err, ERR_INVALID_REQUEST,
                         "'id' must be a number, null, or a string of at most %d bytes",
                         MAX_ID_BYTES);
    return json_is_string(json_object_get(value, "method")) ||
           error_set(err, ERR_INVALID_REQUEST, "a request needs 'method', a string");
}

static void explain_shed_fds(const struct request *request, struct error *err)
{
    error_set(
        err, ERR_BUSY,
        "the daemon holds at most %" PRIu64
        " descriptors for a user, and closed this request's; send it again once others have ended",
        (uint64_t)request->server->settings->user_descriptors);
    limit_blame(err, LIMIT_USER_DESCRIPTORS);
}

static void explain_unknown_method(const char *name, struct error *err)
{
    const char *meant = guess_method(name);
    if (meant)
        error_set(err, ERR_NOT_FOUND, "there is no method %s; did you mean '%s'?",
                  quote_string(name).text, meant);
    else
        error_set(err, ERR_NOT_FOUND, "there is no method %s; rpc.discover lists them",
                  quote_string(name).text);
    error_name_missing(err, "method", name, strlen(name));
}

/* Returns 0, or the code of the error. */
static enum rpc_code check(struct request *request, json_t *value, struct error *err)
{
    json_t *id = json_object_get(value, "id");
    if (!check_envelope(value, err)) {
        request->id = is_valid_id(id) ? id : json_null(); /* It is no notification either. */
        return RPC_INVALID_REQUEST;
    }
    request->id = id;
    request->params = param_value(value, "params");

    const char *name = json_string_value(json_object_get(value, "method"));
    char why[sizeof err->message];
    if (!(request->method = method_find(name))) {
        explain_unknown_method(name, err);
        return RPC_METHOD_NOT_FOUND;
    }
    if (!params_check(request->method, request->params, why, sizeof why))
        error_set(err, ERR_INVALID_PARAMS, "%s", why);
    else if (request->fd_count < claimed_fds(value))
        error_set(err, ERR_INVALID_PARAMS,
                  "'fds' is %zu, but %zu descriptors had arrived; send them with SCM_RIGHTS, no "
                  "later than the request",
                  claimed_fds(value), request->fd_count);
    else if (request->shed_fds)
        explain_shed_fds(request, err);
    else if (request->server->stopping)
        error_set(err, ERR_BUSY, "the daemon is shutting down");
    else if (exchange_check_counted(request->exchange, err))
        return 0;
    return reply_code(err);
}

void dispatch(struct client *client, struct exchange *exchange, json_t *value)
{
    struct request *request = request_new(client, exchange);
    if (!request) { /* No reply can be built either, so this hangs up. */
        exchange_answer(exchange, &(struct message){.incomplete = true});
        exchange_release(exchange);
        return;
    }
    if (claimed_fds(value) > MAX_REQUEST_FDS)
        dispatch_discard(client, claimed_fds(value));
    else
        request_take_fds(request, claimed_fds(value));

    struct error err;
    enum rpc_code code = check(request, value, &err);
    if (code) {
        request_send_error(request, code, &err);
        request_free(request);
    } else if (request->method->is_job) {
        pipeline_submit(request, handlers[method_index(request->method)].job_type);
    } else {
        order_enter(&client->order, request, handlers[method_index(request->method)].handle);
    }
}
