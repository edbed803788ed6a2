/* The JSON-RPC shapes of what the daemon sends. Functions that take a json_t take over the
 * reference, and accept NULL as memory having run short. */
#pragma once

#include "jobs/reply_values.h"
#include "protocol/codes.h"
#include "server/net/message.h"

#include <jansson.h>

/* A result, and perhaps its rows, which are JSON text already: members, each after a comma. They
 * are spliced into the object that lies `depth` levels down the last members of `value`. That
 * object must not be empty. */
struct result {
    json_t *value;
    struct text *rows; /* Borrowed. */
    int depth;
    struct text *whole; /* Borrowed: in place of all that, the result as JSON text already. */
};

/* `id` is borrowed. These add no line feed. */
void reply_add_result(struct message *message, json_t *id, struct result result);
void reply_add_error(struct message *message, json_t *id, json_t *error);
void reply_add_notification(struct message *message, const char *method, json_t *params);

/* Any thread. False if memory is short. */
bool reply_append_json(struct text *text, json_t *value);

enum rpc_code reply_code(const struct error *err);
json_t *reply_error_object(enum rpc_code code, const struct error *err);

/* To the microsecond. */
json_t *reply_milliseconds(double ms);
