#include "server/rpc/validation.h"

#include "protocol/spelling.h"

#include <inttypes.h>
#include <string.h>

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
        (uint64_t)request->caller->account->settings->user_descriptors);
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

enum rpc_code validate_request(struct request *request, json_t *value, struct error *err)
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
    else if (request->client->all->is_closing)
        error_set(err, ERR_BUSY, "the daemon is shutting down");
    else if (exchange_check_counted(request->exchange, err))
        return 0;
    return reply_code(err);
}
