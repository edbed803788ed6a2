/* On one connection, a request that names a graph acts after the earlier ones that change it and
 * before the later ones. Such requests form a chain for each name, and only a chain's head may
 * begin. One that changes the graph stays at the head until it ends. Any other takes hold of its
 * version as it begins, so it leaves at once. Loop thread only. */
#pragma once

#include <stdbool.h>
#include <sys/queue.h>

struct request;

struct order_place {
    const char *graph; /* NULL unless it is in a chain. */
    struct request *before, *after;
    void (*begin)(struct request *request);
    bool is_ready;
    TAILQ_ENTRY(request) link, ready_link;
};

struct order {
    TAILQ_HEAD(ordered_requests, request) chained; /* By arrival. */
    TAILQ_HEAD(, request) ready;                   /* Heads that have yet to begin. */
    bool is_beginning;
};

void order_init(struct order *order);

/* Calls `begin`, now or when the request's turn comes, unless it leaves first. */
void order_enter(struct order *order, struct request *request, void (*begin)(struct request *));

/* Does nothing if the request is in no chain. */
void order_leave(struct order *order, struct request *request);
