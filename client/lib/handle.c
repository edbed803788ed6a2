#include "client/lib/handle.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

struct gqd *gqd_new(void)
{
    struct gqd *gqd = malloc(sizeof *gqd);
    if (gqd)
        *gqd = (struct gqd){
            .socket = -1, .framer.limit = SIZE_MAX, .inbox_end = &gqd->inbox, .error_kind = ""};
    return gqd;
}

void gqd_free(struct gqd *gqd)
{
    if (!gqd)
        return;
    gqd_hang_up(gqd);
    gqd_inbox_clear(gqd);
    json_decref(gqd->refusal);
    free(gqd);
}

void gqd_set_trace(struct gqd *gqd, gqd_trace_fn *trace, void *context)
{
    gqd->trace = trace;
    gqd->trace_context = context;
}

void gqd_hang_up(struct gqd *gqd)
{
    if (gqd->socket >= 0)
        close(gqd->socket);
    gqd->socket = -1;
    framer_free(&gqd->framer);
    gqd_close_arrived(gqd, gqd->arrived_count);
}

bool gqd_inbox_add(struct gqd *gqd, json_t *value)
{
    struct message *message = malloc(sizeof *message);
    if (!message) {
        json_decref(value);
        return gqd_fail_no_memory(gqd);
    }
    *message = (struct message){.value = value};
    if (!gqd_map_arrived(gqd, message)) {
        gqd_free_table(message->table);
        json_decref(value);
        free(message);
        return false;
    }
    *gqd->inbox_end = message;
    gqd->inbox_end = &message->next;
    return true;
}

json_t *gqd_inbox_take(struct gqd *gqd, struct message **link)
{
    struct message *message = *link;
    json_t *value = message->value;
    gqd_offer_table(gqd, message->table);
    *link = message->next;
    if (!*link)
        gqd->inbox_end = link;
    free(message);
    return value;
}

void gqd_inbox_clear(struct gqd *gqd)
{
    while (gqd->inbox)
        json_decref(gqd_inbox_take(gqd, &gqd->inbox));
    gqd_offer_table(gqd, NULL);
}

bool gqd_fail(struct gqd *gqd, const char *kind, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(gqd->error_message, sizeof gqd->error_message, format, arguments);
    va_end(arguments);
    gqd->error_kind = kind;
    json_decref(gqd->refusal);
    gqd->refusal = NULL;
    return false;
}

bool gqd_fail_no_memory(struct gqd *gqd)
{
    return gqd_fail(gqd, "out_of_memory", "the client is out of memory");
}

void gqd_refused(struct gqd *gqd, json_t *error)
{
    gqd_fail(gqd, "bad_reply", "the reply has neither a result nor an error with a kind");
    if (json_is_string(json_object_get(error, "message")) &&
        json_is_string(json_object_get(json_object_get(error, "data"), "kind")))
        gqd->refusal = json_incref(error);
}

const json_t *gqd_error_data(const struct gqd *gqd)
{
    return json_object_get(gqd->refusal, "data");
}

const char *gqd_error_kind(const struct gqd *gqd)
{
    return gqd->refusal ? json_string_value(json_object_get(gqd_error_data(gqd), "kind"))
                        : gqd->error_kind;
}

const char *gqd_error_message(const struct gqd *gqd)
{
    return gqd->refusal ? json_string_value(json_object_get(gqd->refusal, "message"))
                        : gqd->error_message;
}
