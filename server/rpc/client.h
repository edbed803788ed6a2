/* One connection's standing with the daemon: who it is, what it has asked for, and how much more
 * it may ask. It outlives the socket until its last request is freed. Loop thread only. */
#pragma once

#include "server/net/connection.h"
#include "server/rpc/order.h"
#include "server/users/accounts.h"
#include "server/users/credentials.h"
#include "server/users/queue.h"

struct server;

struct client {
    struct server *server;
    struct connection *connection; /* NULL once closed. */
    struct credentials *peer;
    struct account *account;
    size_t counted_fds, counted_unsent_bytes; /* The connection's part of the account. */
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
    bool is_woken;            /* See server/rpc/wakeups.h. */
    TAILQ_ENTRY(client) wake_link;

    size_t unanswered_requests, unanswered_bytes, unanswered_fds;
    TAILQ_HEAD(abandonable_requests, request) abandonable;
    TAILQ_HEAD(, request) due; /* See request_on_turn(). */
    struct order order;

    TAILQ_HEAD(, job) gated_jobs;
    size_t bulk_jobs;
    struct turns turns[QUEUE_KINDS]; /* Each belongs to its queue, and to that queue's lock. */
};

/* Takes `fd`. */
void client_accept(struct server *server, int fd);
/* The same for a stream socket that stands in for another, whose `peer` it takes too. That may be
 * NULL, which only closes `fd`. */
void client_accept_as(struct server *server, int fd, struct credentials *peer);
/* Closes the socket at the loop's next turn, as if the client had hung up. */
void client_dismiss(struct client *client);

/* Takes its requests, as far as it may. Only for server/rpc/wakeups.h. */
void client_act(struct client *client);

/* Counts the memory of a request in the client's allowance, or else in its user's budget. Returns
 * whichever it was, for budget_give(), or NULL. */
struct budget *client_count(struct client *client, size_t bytes, struct error *err);
/* Whether a reply that takes this much memory may join those that are unsent. */
bool client_check_reply(const struct client *client, size_t memory, struct error *err);
/* Brings the account up to date with what the client holds. */
void client_recount(struct client *client);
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
