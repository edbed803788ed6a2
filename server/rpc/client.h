/* One connection's state: who it is, what it has asked for, and how much more it may ask. It
 * outlives the socket until its last request is freed. Loop thread only. */
#pragma once

#include "server/access/rights.h"
#include "server/base/counters.h"
#include "server/loop/hook.h"
#include "server/net/connection.h"
#include "server/rpc/order.h"
#include "server/rpc/reply.h"
#include "server/rpc/wakeups.h"

struct request;

/* Every client, and what they have in common. */
struct clients {
    uv_loop_t *loop;
    struct accounts *accounts;
    struct catalog *catalog;
    struct cleanup_queue *cleanup;
    struct counters *counters;
    /* Takes a request that has passed its checks, and sees that it is answered. */
    void (*dispatch)(struct request *request);
    void *context; /* For dispatch(). */

    TAILQ_HEAD(, client) list;
    size_t connections;
    struct wakeups wakeups;
    bool is_closing; /* The daemon is shutting down, and refuses every request. */
};

struct client {
    struct clients *all;
    struct connection *connection; /* NULL once closed. */
    struct caller caller;
    bool takes_fds; /* Its replies go straight to the peer, and can carry descriptors. */
    /* The connection's part of the account. */
    size_t counted_fds, counted_undelivered_fds, counted_unsent_bytes;
    size_t counted_reply_memory;
    bool has_uncounted_replies; /* Its user's budget had no room for them. */
    struct budget allowance;    /* Of UNCOUNTED_REQUEST_BYTES. */
    size_t batched_memory;      /* Of replies that wait for the rest of their batch. */
    TAILQ_ENTRY(client) link;

    size_t exchanges;         /* Live; each keeps the client alive. */
    struct exchange *current; /* Being parsed, or with requests still to dispatch. */
    bool input_done;          /* Every line has been taken. */
    bool stalled;             /* Waits for an answer, or for room, before it can go on. */
    bool awaits_list_reply;   /* See server/rpc/list_reply.h. */
    struct wakeup wakeup;

    size_t unanswered_requests, unanswered_bytes, unanswered_fds;
    struct hooks abandonable, due; /* See request_on_abandon() and request_on_turn(). */
    struct order order;

    /* Jobs that read a file or make a table wait here while the client has BULK_JOBS_AT_ONCE such,
     * or is not reading its replies. */
    struct hooks gated_jobs;
    size_t bulk_jobs;
    struct turns turns[QUEUE_KINDS]; /* Each belongs to its queue, and to that queue's lock. */
};

/* Counts the memory of a request in the client's allowance, or else in its user's budget. Returns
 * whichever it was, for budget_give(), or NULL. */
struct budget *client_count(struct client *client, size_t bytes, struct error *err);
/* Whether a reply that takes this much memory may join those that are unsent. */
bool client_check_reply(const struct client *client, size_t memory, struct error *err);
/* Brings the account up to date with what the client holds. */
void client_recount(struct client *client);
/* Sends an error that belongs to no request. */
void client_refuse_line(struct client *client, enum rpc_code code, const struct error *err);
/* Refuses a line for want of memory, before it could be parsed. */
void client_refuse_unparsed(struct client *client, const struct error *err);

/* Leaves `message` empty. */
void client_send(struct client *client, struct message *message);
/* Its replies are piling up unread. */
bool client_congested(const struct client *client);
/* Something that the client may be waiting for has changed. It acts at the loop's next turn. */
void client_wake(struct client *client);

/* The oldest queued descriptor, which leaves the account; -1 if it was past user-descriptors. */
int client_take_fd(struct client *client);

/* Closes so many, for requests that will get no answers of their own. */
void client_discard_fds(struct client *client, size_t count);
/* It has hung up, or its connection has been closed. */
bool client_is_gone(const struct client *client);
