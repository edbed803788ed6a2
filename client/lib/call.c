/* Requests, and matching replies to them. */
#include "client/lib/handle.h"
#include "protocol/methods.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct request {
    json_int_t id;
    const char *method;
    const json_t *params;
    const int *fds;
    size_t fd_count;
    gqd_progress_fn *on_progress;
    void *context;
};

/* The daemon refuses `progress` where it does not apply. The caller's own choice stands. */
static bool should_ask_for_progress(const struct request *request)
{
    const struct method *method = method_find(request->method);
    return request->on_progress && method && method_param(method, "progress") &&
           !json_object_get(request->params, "progress") &&
           !json_is_true(json_object_get(request->params, "async"));
}

/* A shallow copy, so that the caller's object is left as it was. */
static json_t *complete_params(const struct request *request)
{
    json_t *params = request->params ? json_copy((json_t *)request->params) : json_object();
    if ((request->fd_count > 0 &&
         json_object_set_new(params, "fds", json_integer((json_int_t)request->fd_count)) != 0) ||
        (should_ask_for_progress(request) &&
         json_object_set_new(params, "progress", json_true()) != 0)) {
        json_decref(params);
        return NULL;
    }
    return params;
}

/* Not json_dumps(), whose result belongs to whatever allocator the program gave jansson. */
static bool encode(const json_t *message, char **line, size_t *length)
{
    FILE *stream = open_memstream(line, length);
    if (!stream)
        return false;
    bool ok = json_dumpf(message, stream, JSON_COMPACT) == 0;
    return fclose(stream) == 0 && ok;
}

static bool send_request(struct gqd *gqd, const struct request *request, struct deadline *deadline)
{
    if (request->params && !json_is_object(request->params))
        return gqd_fail(gqd, "invalid_params", "the parameters must be an object, or NULL");
    json_error_t error;
    json_t *message = json_pack_ex(&error, 0, "{ss sI ss so}", "jsonrpc", "2.0", "id", request->id,
                                   "method", request->method, "params", complete_params(request));
    if (!message && json_error_code(&error) == json_error_invalid_utf8)
        return gqd_fail(gqd, "invalid_params", "the method's name is not UTF-8");
    char *line = NULL;
    size_t length;
    bool ok = message && encode(message, &line, &length)
                  ? gqd_transmit(gqd, line, length, request->fds, request->fd_count, deadline)
                  : gqd_fail_no_memory(gqd);
    free(line);
    json_decref(message);
    return ok;
}

json_int_t gqd_send(struct gqd *gqd, const char *method, const json_t *params, const int *fds,
                    size_t fd_count, int timeout_ms)
{
    struct request request = {++gqd->last_id, method, params, fds, fd_count, NULL, NULL};
    struct deadline deadline = deadline_after(timeout_ms);
    return send_request(gqd, &request, &deadline) ? request.id : -1;
}

static bool has_id(const json_t *object, json_int_t id)
{
    return json_integer_value(json_object_get(object, "id")) == id;
}

/* An error has a null id if the daemon could not read the request, or refuses the connection. */
static bool is_reply(const json_t *message, json_int_t id)
{
    return has_id(message, id) ||
           (json_is_null(json_object_get(message, "id")) && json_object_get(message, "error"));
}

static bool is_progress(const json_t *message, json_int_t id)
{
    const char *method = json_string_value(json_object_get(message, "method"));
    return method && strcmp(method, "job.progress") == 0 &&
           has_id(json_object_get(message, "params"), id);
}

/* Looks at the inbox from `link` on, and leaves there what concerns other requests. */
static json_t *await_reply(struct gqd *gqd, const struct request *request, struct message **link,
                           struct deadline *deadline)
{
    while (gqd_await(gqd, link, deadline)) {
        if (is_reply((*link)->value, request->id))
            return gqd_inbox_take(gqd, link);
        if (!is_progress((*link)->value, request->id)) {
            link = &(*link)->next;
            continue;
        }
        json_t *notification = gqd_inbox_take(gqd, link);
        bool carry_on =
            !request->on_progress ||
            request->on_progress(json_object_get(notification, "params"), request->context);
        json_decref(notification);
        if (!carry_on) {
            gqd_fail(gqd, "cancelled", "the progress callback cancelled the call");
            break;
        }
    }
    gqd_hang_up(gqd);
    return NULL;
}

/* A daemon that turns a connection away says why, perhaps before the request can be sent. */
static json_t *find_parting_reply(struct gqd *gqd, json_int_t id, struct message **link)
{
    while (*link && !is_reply((*link)->value, id))
        link = &(*link)->next;
    return *link ? gqd_inbox_take(gqd, link) : NULL;
}

json_t *gqd_call(struct gqd *gqd, const char *method, const json_t *params, const int *fds,
                 size_t fd_count, gqd_progress_fn *on_progress, void *context, int timeout_ms)
{
    struct request request = {++gqd->last_id, method, params, fds, fd_count, on_progress, context};
    struct deadline deadline = deadline_after(timeout_ms);
    struct message **first_new = gqd->inbox_end;
    json_t *reply = NULL;
    gqd_offer_table(gqd, NULL);
    if (send_request(gqd, &request, &deadline))
        reply = await_reply(gqd, &request, first_new, &deadline);
    else if (deadline.passed)
        gqd_hang_up(gqd);
    else
        reply = find_parting_reply(gqd, request.id, first_new);
    if (!reply)
        return NULL;
    json_t *result = json_incref(json_object_get(reply, "result"));
    if (!result)
        gqd_refused(gqd, json_object_get(reply, "error"));
    json_decref(reply);
    return result;
}
