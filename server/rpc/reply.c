#include "server/rpc/reply.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

static int add_dumped(const char *bytes, size_t length, void *message)
{
    message_add_bytes(message, bytes, length);
    return 0;
}

/* Fewer digits keep 0.1 from becoming 0.10000000000000001, but an id must come back exactly. */
static void add_json(struct message *message, json_t *value, const json_t *id)
{
    size_t flags = JSON_COMPACT | JSON_REAL_PRECISION(json_is_real(id) ? DBL_DECIMAL_DIG : DBL_DIG);
    if (!value || json_dump_callback(value, add_dumped, message, flags) != 0)
        message->incomplete = true;
    json_decref(value);
}

static json_t *envelope(json_t *id, const char *key, json_t *value)
{
    return json_pack("{ss sO? so}", "jsonrpc", "2.0", "id", id, key, value);
}

static int append_dumped(const char *bytes, size_t length, void *text)
{
    return text_append(text, bytes, length) ? 0 : -1;
}

bool reply_append_json(struct text *text, json_t *value)
{
    bool ok = value && json_dump_callback(value, append_dumped, text,
                                          JSON_COMPACT | JSON_REAL_PRECISION(DBL_DIG)) == 0;
    json_decref(value);
    return ok;
}

static void add_whole_result(struct message *message, json_t *id, struct text *result)
{
    add_json(message, envelope(id, "result", json_null()), id);
    message_retract(message, strlen("null}"));
    message_add_text(message, result);
    message_add_string(message, "}");
}

void reply_add_result(struct message *message, json_t *id, struct result result)
{
    if (result.whole) {
        add_whole_result(message, id, result.whole);
        return;
    }
    add_json(message, envelope(id, "result", result.value), id);
    if (!result.rows)
        return;
    size_t braces = (size_t)result.depth + 2; /* The envelope's, and the result's own. */
    message_retract(message, braces);
    message_add_text(message, result.rows);
    while (braces--)
        message_add_string(message, "}");
}

void reply_add_error(struct message *message, json_t *id, json_t *error)
{
    add_json(message, envelope(id, "error", error), id);
}

void reply_add_notification(struct message *message, const char *method, json_t *params)
{
    const json_t *id = json_object_get(params, "id"); /* The request holds it too. */
    add_json(message, json_pack("{ss ss so}", "jsonrpc", "2.0", "method", method, "params", params),
             id);
}

enum rpc_code reply_code(const struct error *err)
{
    switch (err->kind) {
    case ERR_INVALID_REQUEST:
        return RPC_INVALID_REQUEST;
    case ERR_INVALID_PARAMS:
        return RPC_INVALID_PARAMS;
    default:
        return RPC_REFUSED;
    }
}

json_t *reply_error_object(enum rpc_code code, const struct error *err)
{
    json_t *data = json_pack("{ss}", "kind", error_kind_name(err->kind));
    if (err->line)
        json_object_set_new(data, "line", reply_count(err->line));
    if (err->setting)
        json_object_set_new(data, "setting", json_string(err->setting));
    if (err->missing)
        json_object_set_new(data, "missing", json_string(err->missing));
    if (err->name[0])
        json_object_set_new(data, "name", json_string(err->name));
    if (err->needed) {
        json_object_set_new(data, "needed", reply_count(err->needed));
        json_object_set_new(data, "available", reply_count(err->available));
    }
    return json_pack("{si ss so}", "code", code, "message", err->message, "data", data);
}

json_t *reply_milliseconds(double ms)
{
    return json_real(ms > 0 ? round(ms * 1000) / 1000 : 0);
}
