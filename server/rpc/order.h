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

/* A request's place in one chain. */
struct order_link {
    const char *graph;
    struct order_place *place;
    struct order_link *before, *after;
    bool is_clear; /* Nothing in this chain holds it back. */
    TAILQ_ENTRY(order_link) arrival;
};

struct order_place {
    struct order_link links[MAX_NAMED_GRAPHS];
    size_t link_count, clear_count;
    bool changes_graph;
    void (*begin)(void *context);
    void *context;
    bool is_ready;
    TAILQ_ENTRY(order_place) ready_link;
};

struct order {
    TAILQ_HEAD(order_links, order_link) links; /* By arrival. */
    TAILQ_HEAD(, order_place) ready;           /* Clear in every chain, and yet to begin. */
    bool is_beginning;
};

void order_init(struct order *order);

/* Calls place->begin(), now or when its turn comes, unless it leaves first. The caller sets that,
 * its context and `changes_graph`. Each of `graphs` may be NULL. */
void order_enter(struct order *order, struct order_place *place,
                 const char *const graphs[MAX_NAMED_GRAPHS]);

/* Does nothing if it is in no chain. */
void order_leave(struct order *order, struct order_place *place);
