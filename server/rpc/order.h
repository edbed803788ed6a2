/* On one connection, a request that names a graph acts after the earlier ones that change it and
 * before the later ones. Such requests form a chain for each name, and one that names two graphs
 * is in two. A request that changes the graph may begin at the chain's head, and stays there until
 * it ends. Any other may begin once no change is before it in any chain; it takes hold of its
 * versions as it begins, so it leaves at once. Loop thread only. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <sys/queue.h>

enum { MAX_NAMED_GRAPHS = 2 };

struct request;

/* A request's place in one chain. */
struct order_link {
    const char *graph;
    struct request *request;
    struct order_link *before, *after;
    bool is_clear; /* Nothing in this chain holds it back. */
    TAILQ_ENTRY(order_link) arrival;
};

struct order_place {
    struct order_link links[MAX_NAMED_GRAPHS];
    size_t link_count, clear_count;
    void (*begin)(struct request *request);
    bool is_ready;
    TAILQ_ENTRY(request) ready_link;
};

struct order {
    TAILQ_HEAD(order_links, order_link) links; /* By arrival. */
    TAILQ_HEAD(, request) ready;               /* Clear in every chain, and yet to begin. */
    bool is_beginning;
};

void order_init(struct order *order);

/* Calls `begin`, now or when the request's turn comes, unless it leaves first. */
void order_enter(struct order *order, struct request *request, void (*begin)(struct request *));

/* Does nothing if the request is in no chain. */
void order_leave(struct order *order, struct request *request);
