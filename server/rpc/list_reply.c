#include "server/rpc/list_reply.h"

#include <stdlib.h>
#include <string.h>

struct list_reply {
    struct task task;
    struct request *request;
    const struct list_reply_type *type;
    size_t count, capacity;
    struct budget *budget;
    struct text *text; /* NULL if memory ran short. */
    max_align_t entries[];
};

void *list_reply_new(struct request *request, const struct list_reply_type *type, size_t count)
{
    struct budget *budget = &request->caller->account->host_memory;
    size_t bytes = count * type->entry_bytes;
    struct error err;
    if (budget_take(budget, bytes, "the list", &err)) {
        struct list_reply *list_reply = malloc(sizeof *list_reply + bytes);
        if (list_reply) {
            *list_reply = (struct list_reply){
                .request = request, .type = type, .capacity = count, .budget = budget};
            return list_reply->entries;
        }
        budget_give(budget, bytes);
        error_no_host_memory(&err);
    }
    request_refuse(request, &err);
    return NULL;
}

static bool append(struct text *text, const char *string)
{
    return text_append(text, string, strlen(string));
}

static void make_text(void *context)
{
    struct list_reply *list_reply = context;
    const struct list_reply_type *type = list_reply->type;
    struct text *text = text_new(list_reply->budget);
    bool ok = text && append(text, "{\"") && append(text, type->member) && append(text, "\":[");
    for (size_t i = 0; ok && i < list_reply->count; i++)
        ok = append(text, i ? "," : "") &&
             reply_append_json(text,
                               type->describe((char *)list_reply->entries + i * type->entry_bytes));
    if (ok && append(text, "]}"))
        list_reply->text = text;
    else
        text_release(text);
}

static void send_text(void *context)
{
    struct list_reply *list_reply = context;
    struct request *request = list_reply->request;
    request->client->awaits_list_reply = false;
    client_wake(request->client);
    if (list_reply->text) {
        request_send_result(request, (struct result){.whole = list_reply->text});
        request_free(request);
    } else {
        struct error err;
        error_no_host_memory(&err);
        request_refuse(request, &err);
    }
    text_release(list_reply->text);
    budget_give(list_reply->budget, list_reply->capacity * list_reply->type->entry_bytes);
    free(list_reply);
}

void list_reply_send(void *entries, size_t count)
{
    struct list_reply *list_reply =
        (struct list_reply *)((char *)entries - offsetof(struct list_reply, entries));
    list_reply->count = count;
    list_reply->task = (struct task){.work = make_text, .done = send_text, .context = list_reply};
    struct client *client = list_reply->request->client;
    client->awaits_list_reply = true;
    tasks_add(&client->caller.account->tasks, client->all->loop, &list_reply->task);
}
