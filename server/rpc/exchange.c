#include "server/rpc/exchange.h"

#include "server/rpc/document.h"
#include "server/rpc/nesting.h"

#include <stdlib.h>
#include <string.h>

enum {
    /* A longer line is parsed off the loop, and within its user's budget. A shorter one is counted
     * once it is parsed, so that a refusal can have its id and take its descriptors. */
    SHORT_LINE_BYTES = 8 << 10,
    /* Unmapping more takes the loop over a millisecond. */
    MOST_BYTES_FREED_ON_LOOP = 16 << 20,
};

struct exchange {
    struct client *client;
    const char *line;
    size_t length;
    size_t request_bytes; /* What each of its requests will take. */
    struct task parsing;
    bool is_parsing;
    struct document document;
    size_t batch_fds; /* Those that its requests claim, which they take even if it is refused. */
    struct error err; /* Why it has no document, or is not counted. */

    struct budget *counted_in; /* NULL if there was no room, so that it is refused. */
    size_t counted_bytes;

    size_t count, dispatched, answered, released;
    struct message replies; /* Of a batch, until the last is in. */
};

size_t claimed_fds(const json_t *value)
{
    double count = json_number_value(json_object_get(json_object_get(value, "params"), "fds"));
    return count < 0 ? 0 : count > MAX_QUEUED_FDS ? MAX_QUEUED_FDS : (size_t)count;
}

static bool is_long(const struct exchange *exchange)
{
    return exchange->length > SHORT_LINE_BYTES;
}

static void destroy(struct exchange *exchange)
{
    struct client *client = exchange->client;
    if (exchange->document.bytes > MOST_BYTES_FREED_ON_LOOP)
        cleanup_add(client->all->cleanup, document_free_blocks, NULL, exchange->document.blocks);
    else
        document_free_blocks(exchange->document.blocks);
    budget_give(exchange->counted_in, exchange->counted_bytes);
    free(exchange);
    if (--client->exchanges == 0 && !client->connection)
        client_wake(client);
}

static void refuse(struct exchange *exchange)
{
    struct client *client = exchange->client;
    struct error *err = &exchange->err;
    const json_t *root = exchange->document.root;
    if (root)
        client_discard_fds(client, exchange->batch_fds);
    else
        limit_explain_host_memory(err, "parsing this much of the request");
    if (!root && err->kind == ERR_OUT_OF_MEMORY)
        client_refuse_unparsed(client, err);
    else if (err->kind == ERR_OUT_OF_MEMORY)
        client_refuse_line(client, RPC_REFUSED, err);
    else if (!root && err->kind == ERR_INVALID_REQUEST)
        client_refuse_line(client, RPC_PARSE_ERROR, err);
    else
        client_refuse_line(client, RPC_INVALID_REQUEST, err);
    client->current = NULL;
    destroy(exchange);
}

static void accept_parsed(struct exchange *exchange)
{
    const json_t *root = exchange->document.root;
    exchange->count = json_is_array(root) ? json_array_size(root) : 1;
    exchange->counted_bytes = sizeof *exchange + exchange->count * exchange->request_bytes +
                              (is_long(exchange) ? 0 : exchange->document.bytes);
    if (root && (exchange->count < 1 || exchange->count > MAX_BATCH_REQUESTS))
        error_set(&exchange->err, exchange->count ? ERR_TOO_LARGE : ERR_INVALID_REQUEST,
                  "a batch takes 1 to %d requests; got %zu", MAX_BATCH_REQUESTS, exchange->count);
    else if (root)
        exchange->counted_in =
            client_count(exchange->client, exchange->counted_bytes, &exchange->err);
    /* A single request that could not be counted goes on, to be refused under its own id. */
    if (!exchange->counted_in && (!root || json_is_array(root)))
        refuse(exchange);
    else
        exchange->client->unanswered_bytes += exchange->length;
}

static void parse(void *context)
{
    struct exchange *exchange = context;
    size_t deepest = exchange->client->caller.account->settings->max_nesting;
    struct budget *budget =
        is_long(exchange) ? &exchange->client->caller.account->host_memory : NULL;
    if (nesting_exceeds(exchange->line, exchange->length, deepest)) {
        error_set(&exchange->err, ERR_TOO_LARGE,
                  "a request's arrays and objects nest at most %zu deep", deepest);
        limit_blame(&exchange->err, LIMIT_NESTING);
        return;
    }
    document_parse(&exchange->document, exchange->line, exchange->length, budget, &exchange->err);
    for (size_t i = 0; i < json_array_size(exchange->document.root); i++)
        exchange->batch_fds += claimed_fds(json_array_get(exchange->document.root, i));
}

static void on_parsed(void *context)
{
    struct exchange *exchange = context;
    exchange->is_parsing = false;
    client_wake(exchange->client);
    accept_parsed(exchange);
}

void exchange_open(struct client *client, const char *line, size_t length, size_t request_bytes)
{
    struct exchange *exchange = malloc(sizeof *exchange);
    if (!exchange) {
        struct error err;
        error_no_host_memory(&err);
        client_refuse_unparsed(client, &err);
        return;
    }
    *exchange =
        (struct exchange){client, line, length, request_bytes,
                          .parsing = {.work = parse, .done = on_parsed, .context = exchange}};
    client->current = exchange;
    client->exchanges++;
    if (is_long(exchange)) {
        exchange->is_parsing = true;
        tasks_add(&client->caller.account->tasks, client->all->loop, &exchange->parsing);
    } else {
        parse(exchange);
        accept_parsed(exchange);
    }
}

bool exchange_check_counted(const struct exchange *exchange, struct error *err)
{
    if (!exchange->counted_in)
        *err = exchange->err;
    return exchange->counted_in != NULL;
}

bool exchange_is_parsing(const struct exchange *exchange)
{
    return exchange->is_parsing;
}

json_t *exchange_next(struct exchange *exchange)
{
    json_t *root = exchange->document.root;
    json_t *value = json_is_array(root) ? json_array_get(root, exchange->dispatched) : root;
    if (++exchange->dispatched == exchange->count)
        exchange->client->current = NULL;
    return value;
}

bool exchange_has_room(const struct exchange *exchange, size_t bytes)
{
    return exchange->replies.bytes + bytes <= MAX_REPLY_BYTES;
}

bool exchange_is_batch(const struct exchange *exchange)
{
    return json_is_array(exchange->document.root);
}

void exchange_answer(struct exchange *exchange, struct message *reply)
{
    struct client *client = exchange->client;
    struct message *replies = &exchange->replies;
    bool is_batch = exchange_is_batch(exchange);
    client->caller.account->unread_bytes -= replies->bytes;
    client->batched_memory -= replies->own_memory;
    if (is_batch && reply->bytes)
        message_add_string(replies, replies->bytes ? "," : "[");
    message_move(replies, reply);
    if (++exchange->answered < exchange->count) {
        client->caller.account->unread_bytes += replies->bytes;
        client->batched_memory += replies->own_memory;
        client_recount(client);
        return;
    }
    client->unanswered_bytes -= exchange->length;
    if (replies->bytes || replies->incomplete) {
        message_add_string(replies, is_batch ? "]\n" : "\n");
        client_send(client, replies);
    }
}

void exchange_release(struct exchange *exchange)
{
    if (++exchange->released == exchange->count)
        destroy(exchange);
}
