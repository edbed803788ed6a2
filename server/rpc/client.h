/* One connection's standing with the daemon: who it is, what it has asked for, and how much more
 * it may ask. It outlives the socket until its last request is freed. Loop thread only. */
#pragma once

#include "server/jobs/queue.h"
#include "server/net/connection.h"
#include "server/rpc/order.h"

struct server;

struct client {
    struct server *server;
    struct connection *connection; /* NULL once closed. */
    uid_t uid;
    TAILQ_ENTRY(client) link;

    size_t exchanges;         /* Live; each keeps the client alive. */
    struct exchange *current; /* Being parsed, or with requests still to dispatch. */
    bool input_done;          /* Every line has been taken. */
    bool stalled;             /* Waits for an answer, or for room, before it can go on. */
    bool awaits_roster;       /* See server/rpc/roster.h. */
    uv_idle_t resumption;

    size_t unanswered_requests, unanswered_bytes, unanswered_fds;
    TAILQ_HEAD(abandonable_requests, request) abandonable;
    struct order order;

    TAILQ_HEAD(, job) gated_jobs;
    size_t bulky_jobs;
    struct turns turns[QUEUE_KINDS]; /* Each belongs to its queue, and to that queue's lock. */
};

/* Takes `fd`. */
void client_accept(struct server *server, int fd);
/* Closes the socket at the loop's next turn, as if the client had hung up. */
void client_dismiss(struct client *client);

/* Leaves `message` empty. */
void client_send(struct client *client, struct message *message);
/* Its replies are piling up unread. */
bool client_congested(const struct client *client);
/* Something that the client may be waiting for has changed. It acts at the loop's next turn. */
void client_wake(struct client *client);

/* Whether the daemon may open files on this client's word. */
bool client_may_name_paths(const struct client *client, const char *parameter, struct error *err);
